// tests.c: lets calltest see whether a call takes ptable_lock. The grader uses its own copy.
#include "kernel/debug/order/observe.h"
#include "kernel/scenario.h"

static struct proc *watched;
static int acquisitions;  // guarded by ptable_lock

static void
count(enum lock_event event, const void *lock, UNUSED enum hold_mode mode)
{
  if(event == LOCK_ACQUIRED && lock == &ptable_lock && myproc() == watched)
    acquisitions++;
}

// How often the caller has taken it since its first call of this.
SYSCALL(63, ptable_acquisitions)
{
  watched = myproc();
  lock_observe(count);
  return acquisitions;
}
