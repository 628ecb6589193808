#include "textflag.h"

TEXT ·Relax(SB), NOSPLIT, $0-0
	PAUSE
	RET

#define EACH_LINE(HINT) \
	MOVQ at+0(FP), AX \
	MOVQ bytes+8(FP), BX \
	ADDQ AX, BX \
next: \
	HINT \
	ADDQ $64, AX \
	CMPQ AX, BX \
	JCS  next \
	RET

// The assembler has no name for PREFETCHW (AX).
#define FOR_WRITING BYTE $0x0f; BYTE $0x0d; BYTE $0x08

TEXT ·Fetch(SB), NOSPLIT, $0-16
	EACH_LINE(PREFETCHT0 (AX))

TEXT ·Claim(SB), NOSPLIT, $0-16
	EACH_LINE(FOR_WRITING)
