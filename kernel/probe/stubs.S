// stubs.S: the ways from a probed function into C. Each builds a struct probe_frame, and leaves
// every register as it was: a static function may take arguments in any of them.

.macro CALL_WITH_FRAME function
  pushfl
  .cfi_adjust_cfa_offset 4
  cli
  pushal
  .cfi_adjust_cfa_offset 32
  movl %esp, %eax
  call \function
  popal
  .cfi_adjust_cfa_offset -32
  popfl
  .cfi_adjust_cfa_offset -4
.endm

  .text

// The function's first instruction has called its thunk, which has pushed the site.
  .globl probe_entry_trampoline
  .type probe_entry_trampoline, @function
probe_entry_trampoline:
  .cfi_startproc
  .cfi_def_cfa_offset 8
  CALL_WITH_FRAME probe_entered
  addl $4, %esp
  .cfi_adjust_cfa_offset -4
  ret
  .cfi_endproc
  .size probe_entry_trampoline, . - probe_entry_trampoline

// The function has returned to a stub, which has called this. probe_returned replaces that
// return address by the real one.
  .globl probe_return_trampoline
  .type probe_return_trampoline, @function
probe_return_trampoline:
  .cfi_startproc
  subl $8, %esp
  .cfi_adjust_cfa_offset 8
  CALL_WITH_FRAME probe_returned
  addl $8, %esp
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc
  .size probe_return_trampoline, . - probe_return_trampoline

// bool probe_copy(void *to, uint32_t from, size_t size)
//
// Looking at the page tables first would not do, as another CPU may unmap the page meanwhile.
// A fault goes on at probe_copy_failure. It restores %cr2, which the probed code may be about to read.
  .globl probe_copy, probe_copy_access, probe_copy_failure
  .type probe_copy, @function
probe_copy:
  .cfi_startproc
  pushl %esi
  .cfi_adjust_cfa_offset 4
  .cfi_rel_offset %esi, 0
  pushl %edi
  .cfi_adjust_cfa_offset 4
  .cfi_rel_offset %edi, 0
  movl 12(%esp), %edi
  movl 16(%esp), %esi
  movl 20(%esp), %ecx
  movl %cr2, %edx
probe_copy_access:
  rep movsb
  movl $1, %eax
  jmp 1f
probe_copy_failure:
  movl %edx, %cr2
  xorl %eax, %eax
1:
  popl %edi
  .cfi_adjust_cfa_offset -4
  .cfi_restore %edi
  popl %esi
  .cfi_adjust_cfa_offset -4
  .cfi_restore %esi
  ret
  .cfi_endproc
  .size probe_copy, . - probe_copy

  .section .note.GNU-stack, "", @progbits
