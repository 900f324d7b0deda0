// sleeplock.c: sleep locks, built from a spinlock, sleep and wakeup.
#include "kernel/sync/sleeplock.h"

#include "kernel/panic.h"
#include "kernel/proc/proc.h"
#include "kernel/sync/sleep.h"

void
initsleeplock(struct sleeplock *lk, const char *name)
{
  *lk = (struct sleeplock){ .lock = { .name = name, .kind = LOCK_SLEEP } };
  initlock(&lk->guard, name);
}

void
acquiresleep(struct sleeplock *lk)
{
  acquire(&lk->guard);
  while(lk->holder) {
    lk->waiters++;
    sleep_for(WAIT_SLEEPLOCK, lk, &lk->guard);
    lk->waiters--;
  }
  lk->holder = myproc();
  release(&lk->guard);
}

void
releasesleep(struct sleeplock *lk)
{
  assert(holdingsleep(lk));
  acquire(&lk->guard);
  lk->holder = NULL;
  if(lk->waiters)
    wakeup(lk);
  release(&lk->guard);
}

// Only this task can make the answer change, so it needs no lock.
bool
holdingsleep(struct sleeplock *lk)
{
  return lk->holder == myproc();
}
