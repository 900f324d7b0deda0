// others.S: the first instructions of every CPU but the first. cpu_start_others() copies them
// to OTHERS_ENTRY, since a CPU starts in 16-bit real mode and can reach only the first MiB.
#include "kernel/arch/mmu.h"
#include "kernel/mm/layout.h"

#define COPIED(label) (label - others_begin + OTHERS_ENTRY)

  .section .rodata
  .globl others_begin, others_end
  .code16
others_begin:
  cli
  xorw %ax, %ax
  movw %ax, %ds
  lgdtl COPIED(gdt_pointer)
  movl $CR0_PE, %eax
  movl %eax, %cr0
  ljmpl $SEG_KCODE, $COPIED(protected_mode)

  .code32
protected_mode:
  movl $SEG_KDATA, %eax
  movl %eax, %ds
  movl %eax, %es
  movl %eax, %ss
  movl starting_stack - KERNBASE, %esp
  movl $other_cpu_main, %esi
  movl $(enable_paging - KERNBASE), %eax
  jmp *%eax

gdt:
  .quad 0
  .quad 0x00cf9a000000ffff  // SEG_KCODE: all 4 GiB
  .quad 0x00cf92000000ffff  // SEG_KDATA
gdt_pointer:
  .word gdt_pointer - gdt - 1
  .long COPIED(gdt)
others_end:
