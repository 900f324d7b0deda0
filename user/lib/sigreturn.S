// sigreturn.S: the signal trampoline. A handler returns here, though nothing ever called it from
// here, and the kernel then resumes the interrupted code from the struct sigframe on the stack.
//
// The .cfi lines tell an unwinder to do the same. They make no code.
#include "user/lib/stub.h"

// The registers lie above the signal's number, in DWARF's order: %eax is 0, %esp 4 and %eip 8.
#define SAVED(register) (4 + 4 * (register))

#define DW_CFA_def_cfa_expression 0x0f
#define DW_CFA_expression 0x10
#define DW_OP_deref 0x06
#define DW_OP_breg_esp 0x74

FUNCTION(signal_trampoline)
  .cfi_signal_frame  // the next frame's address is the interrupted instruction, not a return address
  .cfi_escape DW_CFA_def_cfa_expression, 3, DW_OP_breg_esp, SAVED(4), DW_OP_deref
  .irp register, 0, 1, 2, 3, 5, 6, 7, 8
    .cfi_escape DW_CFA_expression, \register, 2, DW_OP_breg_esp, SAVED(\register)
  .endr
  nop  // unwinders look just before a return address
  .globl signal_trampoline_entry
signal_trampoline_entry:
  movl $SYS_sigreturn, %eax
  int $T_SYSCALL
END(signal_trampoline)
