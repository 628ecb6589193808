#include "textflag.h"

// A locked instruction orders as much as MFENCE does in ordinary memory, and sooner.
TEXT ·Fence(SB), NOSPLIT, $0-0
	LOCK
	ORL $0, -8(SP)
	RET

TEXT ·Relax(SB), NOSPLIT, $0-0
	PAUSE
	RET

TEXT ·Fetch(SB), NOSPLIT, $0-16
	MOVQ at+0(FP), AX
	MOVQ bytes+8(FP), BX
	ADDQ AX, BX

next:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	CMPQ       AX, BX
	JCS        next
	RET

TEXT ·Claim(SB), NOSPLIT, $0-16
	MOVQ at+0(FP), AX
	MOVQ bytes+8(FP), BX
	ADDQ AX, BX

next:
	// PREFETCHW (AX), for which the assembler has no name
	BYTE $0x0f; BYTE $0x0d; BYTE $0x08
	ADDQ $64, AX
	CMPQ AX, BX
	JCS  next
	RET

TEXT ·Demote(SB), NOSPLIT, $0-16
	MOVQ at+0(FP), AX
	MOVQ bytes+8(FP), BX
	ADDQ AX, BX

next:
	CLDEMOTE (AX)
	ADDQ     $64, AX
	CMPQ     AX, BX
	JCS      next
	RET

TEXT ·FetchEach(SB), NOSPLIT, $0-32
	MOVQ first+0(FP), SI
	MOVQ bytes+8(FP), BX
	MOVQ stride+16(FP), DX
	MOVQ runs+24(FP), CX

run:
	XORQ AX, AX

line:
	PREFETCHT0 (SI)(AX*1)
	ADDQ       $64, AX
	CMPQ       AX, BX
	JCS        line
	ADDQ       DX, SI
	DECQ       CX
	JGT        run
	RET
