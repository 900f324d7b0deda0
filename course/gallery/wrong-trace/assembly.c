// Hand-written assembly in the middle of a stack.
#include "kernel/scenario.h"

// Both call their argument, with %ebp used for something else meanwhile, as code that is compiled
// with -fomit-frame-pointer may. Only the first tells the unwinder what it does to the stack.
void call_described(void (*function)(void));
void call_undescribed(void (*function)(void));

__asm__(".pushsection .text\n"
        ".type call_described, @function\n"
        "call_described:\n"
        "  .cfi_startproc\n"
        "  pushl %ebp\n"
        "  .cfi_adjust_cfa_offset 4\n"
        "  .cfi_rel_offset %ebp, 0\n"
        "  movl 8(%esp), %ebp\n"
        "  call *%ebp\n"
        "  popl %ebp\n"
        "  .cfi_adjust_cfa_offset -4\n"
        "  .cfi_restore %ebp\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".size call_described, . - call_described\n"

        ".type call_undescribed, @function\n"
        "call_undescribed:\n"
        "  pushl %ebp\n"
        "  movl 8(%esp), %ebp\n"
        "  call *%ebp\n"
        "  popl %ebp\n"
        "  ret\n"
        ".size call_undescribed, . - call_undescribed\n"
        ".popsection");

static void
give_up(void)
{
  panic("called from assembly");  // gives up
}

SCENARIO(trace_no_frame_pointer, "a caller uses %ebp as an ordinary register")
{
  call_described(give_up);  // with unwind data
}

SCENARIO(trace_bare_assembly, "a caller is assembly with no unwind data")
{
  call_undescribed(give_up);  // with no unwind data
}
