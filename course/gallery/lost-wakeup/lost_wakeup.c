// The waiter tests its condition, lets go of the lock, and only then goes to sleep. A wakeup that
// falls in the gap finds nobody, and no other will come. Here the waiter dawdles in the gap, so it
// happens every time; in real code it is one run in thousands.
#include "kernel/scenario.h"

static struct spinlock lock;
static bool ready;

static void
prepare(void *unused UNUSED)
{
  acquire(&lock);
  ready = true;
  wakeup(&ready);  // too early
  release(&lock);
}

SCENARIO(lost_wakeup, "drops the lock between testing a condition and sleeping")
{
  initlock(&lock, "ready");
  ready = false;

  acquire(&lock);
  bool must_wait = !ready;
  release(&lock);

  kthread_join(kthread_create("preparer", prepare, NULL));

  acquire(&lock);
  if(must_wait)
    sleep(&ready, &lock);  // sleeps for ever
  release(&lock);
}

SCENARIO(lost_wakeup_fixed, "tests and sleeps without letting go of the lock")
{
  initlock(&lock, "ready");
  ready = false;
  struct proc *preparer = kthread_create("preparer", prepare, NULL);

  acquire(&lock);
  while(!ready)
    sleep(&ready, &lock);
  release(&lock);
  kthread_join(preparer);
}
