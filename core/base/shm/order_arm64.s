#include "textflag.h"

TEXT ·Fence(SB), NOSPLIT, $0-0
	// DMB ISH
	DMB $0xb
	RET

// YIELD need not pause a core that has one thread, whereas this does.
TEXT ·Relax(SB), NOSPLIT, $0-0
	ISB $0xf
	RET

// The hints about cache lines are left out until they can be measured on this architecture.

TEXT ·Fetch(SB), NOSPLIT, $0-16
	RET

TEXT ·Claim(SB), NOSPLIT, $0-16
	RET

TEXT ·Demote(SB), NOSPLIT, $0-16
	RET

TEXT ·FetchEach(SB), NOSPLIT, $0-32
	RET
