// Unwinds from NMIs at random instructions. For one CPU under --icount, where a timer can land on
// any instruction. It borrows the watchdog's timer.
#include "intercept.h"
#include "kernel/arch/pit.h"
#include "kernel/debug/trace/registers.h"
#include "kernel/debug/trace/search.h"
#include "kernel/debug/trace/trace.h"
#include "kernel/debug/trace/walk.h"
#include "kernel/proc/signal.h"

static int wanted, print_every, taken, in_kernel, bad_kernel, whole_user, bad_user, places;
static uint32_t seed = 1, seen[1 << 15];  // a bit for each address in the first MiB of code

static void
set_timer(void)
{
  seed = seed * 1664525 + 1013904223;
  outb(0x43, 0x30);  // fire once
  outb(0x40, 1 + (seed >> 24) % 8);
  outb(0x40, 0);
  for(volatile uint32_t n = (seed >> 8) % 160; n > 0; n--)
    ;
}

static void
print(const char *heading, const struct dwarf_regs *regs)
{
  format(&console_unlocked, "%s%s\n", console_at_line_start() ? "" : "\n", heading);
  trace_stack(&(struct trace_output){ .text = &console_unlocked }, myproc(), regs, TRACE_EXACT);
}

// gdb stops here.
NOINLINE void
sample_printed(void)
{
  __asm__ volatile("");
}

// These two rewrite the user's %esp and %eip, one after the other.
static bool
is_changing_user_registers(const struct dwarf_regs *regs)
{
  uint32_t pcs[2];
  for(int i = walk_pcs(myproc(), regs, pcs, NELEM(pcs)) - 1; i >= 0; i--) {
    uint32_t function = function_start(kernel_image(), pcs[i]);
    if(function == (uintptr_t)signal_return || function == (uintptr_t)signal_deliver)
      return true;
  }
  return false;
}

static void
check(const struct dwarf_regs *regs)
{
  struct walk walk;
  struct step step;
  bool wrong[2] = { false, false };  // in the kernel, and in the program
  walk_begin(&walk, myproc(), regs);
  // Opening the program costs more than all the rest, so most samples stop at the user frame.
  while((!walk.at.user || taken % 16 == 0) && walk_next(&walk, &step))
    wrong[step.user] |= step.crossing == CROSS_SEARCH || step.kind >= STEP_WILD;
  // In the middle of exec and exit there is no program to read.
  wrong[walk.at.user] |= walk.at.cut && (!walk.at.user || walk.user.image);
  wrong[1] = wrong[1] && !is_changing_user_registers(regs);
  whole_user += walk.at.user && walk.at.ended && !walk.at.cut;
  bad_kernel += wrong[0];
  bad_user += wrong[1];
  if((wrong[0] || wrong[1]) && bad_kernel + bad_user <= 5)
    print("bad sample", regs);
}

static void
sample(struct trapframe *tf)
{
  struct dwarf_regs regs = registers_at_trap(tf);
  check(&regs);
  if(!from_user(tf)) {
    uint32_t offset = (tf->eip - kernel_image()->code_start) % (32 * NELEM(seen));
    places += !(seen[offset / 32] >> offset % 32 & 1);
    seen[offset / 32] |= 1U << offset % 32;
    if(++in_kernel % print_every == 0) {
      print("sample", &regs);
      sample_printed();
    }
  }
  taken++;
  if(in_kernel < wanted)
    set_timer();
}

SYSCALL(40, start_sampling)
{
  argint(0, &wanted);
  argint(1, &print_every);
  intercept(T_NMI, sample);
  set_timer();
  return 0;
}

SYSCALL(41, sampling_done)
{
  if(in_kernel < wanted)
    return false;
  intercept_end();
  pit_interrupt_at(20);
  cprintf("taken %d in_kernel %d places %d bad_kernel %d whole_user %d bad_user %d\n", taken,
          in_kernel, places, bad_kernel, whole_user, bad_user);
  return true;
}
