// swtch.S: changing stacks. See swtch.h.

  .text
  .globl swtch
  .type swtch, @function
swtch:
  .cfi_startproc
  movl 4(%esp), %eax
  movl 8(%esp), %edx
  .irp register, %ebp, %ebx, %esi, %edi
    pushl \register
    .cfi_adjust_cfa_offset 4
    .cfi_rel_offset \register, 0
  .endr

  // Both stacks have the same shape here, so the unwind rules hold across the switch.
  movl %esp, (%eax)
  movl %edx, %esp

  .irp register, %edi, %esi, %ebx, %ebp
    popl \register
    .cfi_adjust_cfa_offset -4
    .cfi_restore \register
  .endr
  ret
  .cfi_endproc
  .size swtch, . - swtch

// The outermost frame of a kernel thread. An undefined return address tells an unwinder so.
  .globl kthread_entry
  .type kthread_start, @function
kthread_start:
  .cfi_startproc
  .cfi_undefined %eip
  nop  // unwinders look just before a return address
kthread_entry:
  call kthread_main
  .cfi_endproc
  .size kthread_start, . - kthread_start

  .globl start_on_stack
  .type start_on_stack, @function
start_on_stack:
  .cfi_startproc
  .cfi_undefined %eip
  movl 8(%esp), %eax
  movl 4(%esp), %esp
  xorl %ebp, %ebp
  call *%eax
  .cfi_endproc
  .size start_on_stack, . - start_on_stack
