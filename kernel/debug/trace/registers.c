// registers.c: from the kernel's forms of saved registers to the unwinder's.
#include "kernel/debug/trace/registers.h"

#include "lib/macros.h"

struct dwarf_regs
registers_at_trap(const struct trapframe *tf)
{
  // A trap in the kernel stays on its stack, whose top was where the frame now ends.
  uint32_t esp = from_user(tf) ? tf->esp : (uintptr_t)&tf->esp;
  uint16_t marks =
      !from_user(tf) ? 0 : REGS_USER_MODE | (tf->trapno == T_SYSCALL ? REGS_SYSTEM_CALL : 0);
  return (struct dwarf_regs){
    .value = { tf->eax, tf->ecx, tf->edx, tf->ebx, esp, tf->ebp, tf->esi, tf->edi, tf->eip },
    .known = DW_ALL_REGS | marks,
    .interrupted = true,
  };
}

struct dwarf_regs
registers_at_switch(const struct context *c)
{
  return (struct dwarf_regs){
    .value = { 0, 0, 0, c->ebx, (uintptr_t)(c + 1), c->ebp, c->esi, c->edi, c->eip },
    .known = DW_PRESERVED_REGS,
  };
}

struct dwarf_regs
registers_at_double_fault(const struct taskstate *ts)
{
  return (struct dwarf_regs){
    .value = { ts->eax, ts->ecx, ts->edx, ts->ebx, ts->esp, ts->ebp, ts->esi, ts->edi, ts->eip },
    .known = DW_ALL_REGS,
    .interrupted = true,
  };
}

// registers_here() pushes a context, just as swtch() does, and calls this.
void
registers_from_context(struct dwarf_regs *regs, const struct context *context)
{
  *regs = registers_at_switch(context);
}
