// Steps through a call of a function that a script probes, and unwinds from every instruction.
#include "intercept.h"
#include "kernel/debug/trace/registers.h"
#include "kernel/debug/trace/walk.h"

static uint32_t wanted;  // where every trace must pass
static int steps, lost;

__attribute__((noinline, used)) int
probed(int n)
{
  __asm__ volatile("" : "+r"(n));
  return n;
}

static void
unwind_from(struct trapframe *tf)
{
  uint32_t pcs[32];
  struct dwarf_regs regs = registers_at_trap(tf);
  int count = walk_pcs(myproc(), &regs, pcs, NELEM(pcs));
  while(count > 0 && pcs[count - 1] != wanted)
    count--;
  steps++;
  lost += count == 0;
}

static NOINLINE void
call_probed(void)
{
  int n = 7;
  __asm__ volatile("" : "+r"(n));
  wanted = (uintptr_t)__builtin_return_address(0) - 1;
  __builtin_ia32_writeeflags_u32(readeflags() | FL_TF);
  probed(n);
  __builtin_ia32_writeeflags_u32(readeflags() & ~FL_TF);
}

SCENARIO(probed, "unwinds from each instruction of a probe's thunk, handler and return stub")
{
  pushcli();
  intercept(T_DEBUG, unwind_from);
  call_probed();
  intercept_end();
  popcli();
  cprintf("%d steps, %d lost\n", steps, lost);
}
