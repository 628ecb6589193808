#include "funcdata.h"
#include "go_asm.h"
#include "textflag.h"

// C calls the entries current, open, call and close, with arguments in DI and SI.
//
// Go's unwinder refuses a stack that holds a function which writes SP. So those that do only ever jump,
// and run, which stays on the goroutine's stack during a call, does not.

// Saves what C expects a call to preserve, and notes where.
#define LEAVE_HOST \
	LEAQ -48(SP), SP \
	MOVQ BP, 0(SP)   \
	MOVQ BX, 8(SP)   \
	MOVQ R12, 16(SP) \
	MOVQ R13, 24(SP) \
	MOVQ R14, 32(SP) \
	MOVQ R15, 40(SP) \
	MOVQ SP, ·state+Switch_hostSP(SB)

// Returns from the entry that C called last.
#define RETURN_TO_HOST \
	MOVQ ·state+Switch_hostSP(SB), SP \
	MOVQ 0(SP), BP                    \
	MOVQ 8(SP), BX                    \
	MOVQ 16(SP), R12                  \
	MOVQ 24(SP), R13                  \
	MOVQ 32(SP), R14                  \
	MOVQ 40(SP), R15                  \
	LEAQ 48(SP), SP                   \
	RET

// Makes the thread the goroutine, as it was on entry to Suspend. Go keeps the goroutine in R14, and zero in X15.
#define BECOME_GOROUTINE \
	MOVQ  ·state+Switch_goroutine(SB), R14 \
	MOVQ  TLS, CX                          \
	MOVQ  R14, 0(CX)(TLS*1)                \
	MOVQ  ·state+Switch_goSP(SB), SP       \
	MOVQ  ·state+Switch_goBP(SB), BP       \
	XORPS X15, X15

TEXT current<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ TLS, CX
	MOVQ 0(CX)(TLS*1), AX
	RET

TEXT open<>(SB), NOSPLIT|NOFRAME, $0-0
	LEAVE_HOST
	MOVQ SI, SP
	CALL DI

	// The callback has returned, so this is the end of close.
	RETURN_TO_HOST

TEXT close<>(SB), NOSPLIT|NOFRAME, $0-0
	LEAVE_HOST
	BECOME_GOROUTINE

	// This is the return from Suspend.
	RET

TEXT call<>(SB), NOSPLIT|NOFRAME, $0-0
	LEAVE_HOST

	// The runtime's own work, and any C that Go calls, use the C stack from here down.
	MOVQ ·state+Switch_systemSP(SB), AX
	MOVQ SP, (AX)
	BECOME_GOROUTINE
	JMP  run<>(SB)

// A function value goes in DX. The function takes its argument in AX, which it may spill to this frame,
// and leaves its result there, where C too expects it.
TEXT run<>(SB), NOSPLIT, $8-0
	NO_LOCAL_POINTERS
	MOVQ ·state+Switch_functions(SB), DX
	MOVQ (DX)(DI*8), DX
	MOVQ (DX), CX
	MOVQ SI, AX
	CALL CX
	RET  ·Suspend(SB)

// The stack may have moved during a call, so its place is noted each time.
TEXT ·Suspend(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ R14, ·state+Switch_goroutine(SB)
	MOVQ SP, ·state+Switch_goSP(SB)
	MOVQ BP, ·state+Switch_goBP(SB)
	MOVQ ·state+Switch_system(SB), DX
	MOVQ TLS, CX
	MOVQ DX, 0(CX)(TLS*1)
	RETURN_TO_HOST

TEXT ·fillEntries(SB), NOSPLIT, $0-0
	LEAQ current<>(SB), AX
	MOVQ AX, ·state+Switch_current(SB)
	LEAQ open<>(SB), AX
	MOVQ AX, ·state+Switch_open(SB)
	LEAQ call<>(SB), AX
	MOVQ AX, ·state+Switch_call(SB)
	LEAQ close<>(SB), AX
	MOVQ AX, ·state+Switch_close(SB)
	RET
