#include "textflag.h"

#define AHEAD 1024

#define COPY_LINE \
	VMOVDQU (SI), Y0; \
	VMOVDQU 32(SI), Y1; \
	VMOVDQU Y0, (DI); \
	VMOVDQU Y1, 32(DI); \
	ADDQ    $64, SI; \
	ADDQ    $64, DI; \
	SUBQ    $64, CX

// CX counts the bytes that are left. No line past the end is claimed, since another rank may be using it.
TEXT ·copyForward(SB), NOSPLIT, $0-24
	MOVQ to+0(FP), DI
	MOVQ from+8(FP), SI
	MOVQ n+16(FP), CX

claiming:
	CMPQ CX, $AHEAD
	JLE  rest
	LEAQ AHEAD(DI), AX

	// PREFETCHW (AX), for which the assembler has no name
	BYTE $0x0f; BYTE $0x0d; BYTE $0x08
	COPY_LINE
	JMP  claiming

rest:
	CMPQ CX, $64
	JLE  last
	COPY_LINE
	JMP  rest

	// The last 64 bytes may include some that have been copied.
last:
	LEAQ -64(SI)(CX*1), SI
	LEAQ -64(DI)(CX*1), DI
	COPY_LINE
	VZEROUPPER
	RET

TEXT ·streamLines(SB), NOSPLIT, $0-24
	MOVQ to+0(FP), DI
	MOVQ from+8(FP), SI
	MOVQ n+16(FP), CX

line:
	CMPQ       CX, $(2*AHEAD)
	JLE        fetched
	PREFETCHT1 (2*AHEAD)(SI)

fetched:
	VMOVDQU  (SI), Y0
	VMOVDQU  32(SI), Y1
	VMOVNTDQ Y0, (DI)
	VMOVNTDQ Y1, 32(DI)
	ADDQ     $64, SI
	ADDQ     $64, DI
	SUBQ     $64, CX
	JGT      line

	// Such stores are not ordered with others until a fence.
	SFENCE
	VZEROUPPER
	RET
