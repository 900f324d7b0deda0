// From xv6, fixed by commit 4c917f6df2. trap raised the count that keeps interrupts off, and then
// found its process killed and called exit. The CPU went on to other work with the count raised,
// and never took an interrupt again. (This story is worked out from the fix.)
#include "kernel/scenario.h"

static bool killed = true;

static void
handle_trap(void *careful)
{
  pushcli();
  if(killed) {
    if(careful)
      popcli();
    return;  // the thread exits
  }
  popcli();
}

SCENARIO(exit_raised, "a thread exits between pushcli and popcli")
{
  kthread_join(kthread_create("victim", handle_trap, (void *)false));
}

SCENARIO(exit_raised_fixed, "it lowers the count before it exits")
{
  kthread_join(kthread_create("victim", handle_trap, (void *)true));
}
