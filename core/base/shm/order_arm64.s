#include "textflag.h"

TEXT ·Fence(SB), NOSPLIT, $0-0
	// DMB ISH
	DMB $0xb
	RET

// YIELD takes no time on a core with one thread, whereas this takes about as long as x86's PAUSE.
TEXT ·Relax(SB), NOSPLIT, $0-0
	ISB $0xf
	RET

// The hints about cache lines are left out until they can be measured on this architecture.

TEXT ·Fetch(SB), NOSPLIT, $0-16
	RET

TEXT ·Claim(SB), NOSPLIT, $0-16
	RET

TEXT ·FetchEach(SB), NOSPLIT, $0-32
	RET
