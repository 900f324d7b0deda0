// exception.c: decodes exceptions, of the kernel and of user programs.
#include "kernel/debug/exception.h"

#include "kernel/arch/mmu.h"
#include "kernel/arch/trap.h"
#include "kernel/mm/layout.h"

enum { FAULT_USER = 4 };

static const char *const names[] = {
  [T_DIVIDE] = "division by zero, or a quotient that overflows",
  [T_DEBUG] = "debug trap",
  [T_NMI] = "NMI",
  [T_BRKPT] = "breakpoint",
  [4] = "overflow trap",
  [5] = "bound range exceeded",
  [T_ILLOP] = "invalid opcode",
  [7] = "no floating-point unit",
  [T_DBLFLT] = "double fault",
  [10] = "invalid task state",
  [11] = "segment not present",
  [12] = "stack segment fault",
  [T_GPFLT] = "general protection fault",
  [T_PGFLT] = "page fault",
  [T_FPERR] = "floating-point error",
  [17] = "misaligned access",
  [18] = "machine check",
  [T_TIMER] = "timer interrupt",
  [T_WAKE] = "wake-up interrupt",
  [T_FLUSH_TLB] = "TLB flush interrupt",
  [T_SPURIOUS] = "spurious interrupt",
  [T_SYSCALL] = "system call",
};

static void
describe_page_fault(struct sink *out, const struct exception *e)
{
  bool write = e->error_code & FAULT_WRITE, present = e->error_code & FAULT_PRESENT;
  format(out, "%s ", write ? "write to" : e->address == e->pc ? "jump to" : "read from");
  if(e->address == 0)
    format(out, "NULL");
  else if(e->address < PGSIZE)
    format(out, "NULL+%u", e->address);
  else if(e->error_code & FAULT_USER && e->address >= KERNBASE)
    format(out, "kernel address %#x", e->address);
  else if(present && write && e->address >= (uintptr_t)kernel_begin &&
          e->address < (uintptr_t)text_end)
    format(out, "read-only kernel text at %#x", e->address);
  else
    format(out, "%s address %#x",
           !present ? "unmapped"
           : write  ? "read-only"
                    : "protected",
           e->address);
}

void
format_trap_name(struct sink *out, uint32_t trapno)
{
  if(trapno < NELEM(names) && names[trapno])
    format(out, "%s", names[trapno]);
  else if(trapno >= T_IRQ0 && trapno < T_TIMER)
    format(out, "interrupt from IRQ %u", trapno - T_IRQ0);
  else
    format(out, "unexpected trap %u", trapno);
}

void
exception_describe(const struct exception *e, char text[EXCEPTION_TEXT_SIZE])
{
  struct string_sink out = string_sink(text, EXCEPTION_TEXT_SIZE);
  if(e->trapno == T_PGFLT)
    describe_page_fault(&out.sink, e);
  else
    format_trap_name(&out.sink, e->trapno);
}
