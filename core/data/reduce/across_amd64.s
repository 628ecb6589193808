#include "textflag.h"

// Each loop combines 128 bytes of every input at a time while it can, then 32, then 16. The running result stays in
// registers. DI is where to store, DX is the offset in the inputs, and CX counts the bytes that are left.
// SI and R8 are the start and the end of the list of inputs, and BX steps through it.
#define ACROSS(OP) \
	MOVQ    dst+0(FP), DI; \
	MOVQ    n+8(FP), CX; \
	MOVQ    inputs_base+16(FP), SI; \
	MOVQ    inputs_len+24(FP), R8; \
	MOVQ    offset+40(FP), DX; \
	LEAQ    (SI)(R8*8), R8; \
by128: \
	CMPQ    CX, $128; \
	JB      by32; \
	MOVQ    (SI), AX; \
	VMOVDQU 0(AX)(DX*1), Y0; \
	VMOVDQU 32(AX)(DX*1), Y1; \
	VMOVDQU 64(AX)(DX*1), Y2; \
	VMOVDQU 96(AX)(DX*1), Y3; \
	LEAQ    8(SI), BX; \
input128: \
	MOVQ    (BX), AX; \
	OP      0(AX)(DX*1), Y0, Y0; \
	OP      32(AX)(DX*1), Y1, Y1; \
	OP      64(AX)(DX*1), Y2, Y2; \
	OP      96(AX)(DX*1), Y3, Y3; \
	ADDQ    $8, BX; \
	CMPQ    BX, R8; \
	JB      input128; \
	VMOVDQU Y0, 0(DI); \
	VMOVDQU Y1, 32(DI); \
	VMOVDQU Y2, 64(DI); \
	VMOVDQU Y3, 96(DI); \
	ADDQ    $128, DI; \
	ADDQ    $128, DX; \
	SUBQ    $128, CX; \
	JMP     by128; \
by32: \
	CMPQ    CX, $32; \
	JB      by16; \
	MOVQ    (SI), AX; \
	VMOVDQU (AX)(DX*1), Y0; \
	LEAQ    8(SI), BX; \
input32: \
	MOVQ    (BX), AX; \
	OP      (AX)(DX*1), Y0, Y0; \
	ADDQ    $8, BX; \
	CMPQ    BX, R8; \
	JB      input32; \
	VMOVDQU Y0, (DI); \
	ADDQ    $32, DI; \
	ADDQ    $32, DX; \
	SUBQ    $32, CX; \
	JMP     by32; \
by16: \
	TESTQ   CX, CX; \
	JZ      done; \
	MOVQ    (SI), AX; \
	VMOVDQU (AX)(DX*1), X0; \
	LEAQ    8(SI), BX; \
input16: \
	MOVQ    (BX), AX; \
	OP      (AX)(DX*1), X0, X0; \
	ADDQ    $8, BX; \
	CMPQ    BX, R8; \
	JB      input16; \
	VMOVDQU X0, (DI); \
done: \
	VZEROUPPER; \
	RET

TEXT ·addF32Across(SB), NOSPLIT, $0-48
	ACROSS(VADDPS)

TEXT ·addF64Across(SB), NOSPLIT, $0-48
	ACROSS(VADDPD)

TEXT ·minF32Across(SB), NOSPLIT, $0-48
	ACROSS(VMINPS)

TEXT ·minF64Across(SB), NOSPLIT, $0-48
	ACROSS(VMINPD)

TEXT ·maxF32Across(SB), NOSPLIT, $0-48
	ACROSS(VMAXPS)

TEXT ·maxF64Across(SB), NOSPLIT, $0-48
	ACROSS(VMAXPD)

TEXT ·add8Across(SB), NOSPLIT, $0-48
	ACROSS(VPADDB)

TEXT ·add16Across(SB), NOSPLIT, $0-48
	ACROSS(VPADDW)

TEXT ·add32Across(SB), NOSPLIT, $0-48
	ACROSS(VPADDD)

TEXT ·add64Across(SB), NOSPLIT, $0-48
	ACROSS(VPADDQ)

TEXT ·minI32Across(SB), NOSPLIT, $0-48
	ACROSS(VPMINSD)

TEXT ·maxI32Across(SB), NOSPLIT, $0-48
	ACROSS(VPMAXSD)
