// Tells the watching layer which call of the program's a thread is in, and where that was made.
//
// A Fortran module may lie between the program and the front, so one return address is not enough, and unwinding takes
// microseconds. So each place that calls the front is unwound once, to learn where on the stack the next addresses lie.
// Those are used only beyond our own Fortran procedures, whose frames keep their size.
#include "../../base/host/call.h"
#include "foreign.h"

// The layer's record has room for this many frames.
enum { frames_wanted = 3 };

struct call_site {
  uintptr_t return_address;
  // Each further address is so many words above the front's frame. An unknown one is at 0.
  uint16_t places[frames_wanted - 1];
};

static void learn(struct call_site *site, const uintptr_t *frame) {
  enum { farthest = 256 };
  uintptr_t unwound[host_most_frames];
  int count = host_frames((uintptr_t)frame, unwound);
  *site = (struct call_site){.return_address = frame[1]};
  int place = 2;
  for (int i = 1; i < count && i < frames_wanted; i++) {
    while (place < farthest && frame[place] != unwound[i]) place++;
    if (place == farthest) return;
    site->places[i - 1] = place++;
  }
}

// The layer holds its lock.
static const struct call_site *site_of(const uintptr_t *frame) {
  enum { site_count = 1024, ways = 4 };
  static struct call_site sites[site_count + ways];
  struct call_site *first = &sites[frame[1] % site_count];
  struct call_site *site = first;
  while (site < first + ways - 1 && site->return_address && site->return_address != frame[1]) site++;
  if (site->return_address != frame[1]) learn(site, frame);
  return site;
}

static const char *origin(uint64_t frames[frames_wanted]) {
  const uintptr_t *frame = (const uintptr_t *)host_caller();
  if (!frame) return 0;
  const struct call_site *site = site_of(frame);
  frames[0] = frame[1];
  for (int i = 1; i < frames_wanted; i++) frames[i] = site->places[i - 1] ? frame[site->places[i - 1]] : 0;
  return host_call_name();
}

word site_origin(void) { return (word)origin; }
