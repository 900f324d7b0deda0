#include "intercept.h"

void (*intercept_handler)(struct trapframe *tf);
void intercept_entry(void);

// Its unwind rules hold only at the call, where gdb needs them.
__asm__(".pushsection .text\n"
        ".type intercept_entry, @function\n"
        "intercept_entry:\n"
        "  .cfi_startproc\n"
        "  .cfi_signal_frame\n"
        "  pushl $0; pushl $2; pushl %ds; pushl %es; pushl %fs; pushl %gs; pushal\n"
        "  movl $0x10, %eax; movl %eax, %ds; movl %eax, %es; movl $0x28, %eax; movl %eax, %gs\n"
        "  cld; pushl %esp\n"
        "  .cfi_def_cfa_offset 72\n"
        "  .cfi_offset %eip, -12; .cfi_offset %eax, -40; .cfi_offset %ecx, -44\n"
        "  .cfi_offset %edx, -48; .cfi_offset %ebx, -52; .cfi_offset %ebp, -60\n"
        "  .cfi_offset %esi, -64; .cfi_offset %edi, -68\n"
        "  call *intercept_handler\n"
        "  popl %eax; popal; popl %gs; popl %fs; popl %es; popl %ds; addl $8, %esp; iret\n"
        "  .cfi_endproc\n"
        ".size intercept_entry, . - intercept_entry\n"
        ".popsection");

static uint64_t *gate, old_gate;

// In one instruction, as an NMI may come at any time.
static void
set_gate(uint64_t value)
{
  __sync_bool_compare_and_swap(gate, *gate, value);
}

void
intercept(int vector, void (*handler)(struct trapframe *tf))
{
  struct table_pointer idt;
  uint64_t entry = (uintptr_t)intercept_entry;
  __asm__ volatile("sidt %0" : "=m"(idt));
  intercept_handler = handler;
  gate = (uint64_t *)idt.base + vector;
  old_gate = *gate;
  set_gate((old_gate & 0xffffffff0000) | (entry & 0xffff) | entry >> 16 << 48);
}

void
intercept_end(void)
{
  set_gate(old_gate);
}
