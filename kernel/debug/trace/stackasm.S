// stackasm.S: the two functions of registers.h that C cannot express.

  .text
  .globl registers_here
  .type registers_here, @function
registers_here:
  .cfi_startproc
  .irp word, %ebp, %ebx, %esi, %edi, %esp, 24(%esp)
    pushl \word
    .cfi_adjust_cfa_offset 4
  .endr
  call registers_from_context
  addl $24, %esp
  .cfi_adjust_cfa_offset -24
  ret
  .cfi_endproc
  .size registers_here, . - registers_here

  .globl call_on_stack
  .type call_on_stack, @function
call_on_stack:
  .cfi_startproc
  .cfi_signal_frame  // tells an unwinder that the caller may be on another stack
  pushl %ebp
  .cfi_adjust_cfa_offset 4
  .cfi_rel_offset %ebp, 0
  movl %esp, %ebp
  .cfi_def_cfa_register %ebp
  movl 8(%ebp), %esp
  pushl 16(%ebp)
  call *12(%ebp)
  leave
  .cfi_def_cfa %esp, 4
  .cfi_restore %ebp
  ret
  .cfi_endproc
  .size call_on_stack, . - call_on_stack
