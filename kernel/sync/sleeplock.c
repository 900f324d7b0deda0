// sleeplock.c: sleep locks, built from a spinlock, sleep and wakeup.
#include "kernel/sync/sleeplock.h"

#include "kernel/sync/checks.h"

void(initsleeplock)(struct sleeplock *lk, const char *name, struct lock_class *class)
{
  lock_init(&lk->lock, name, LOCK_SLEEP, class);
  lk->guard = (struct spinlock)GUARD;
  lk->locked = false;
  lk->waiters = 0;
}

void
acquiresleep(struct sleeplock *lk)
{
  CHECK(hook_wanted(&lk->lock, HOLD_EXCLUSIVE));
  acquire_guard(&lk->guard);
  if(lk->locked)
    lock_contended(&lk->lock, HOLD_EXCLUSIVE);
  while(lk->locked) {
    lk->waiters++;
    sleep_for(WAIT_SLEEPLOCK, lk, &lk->guard);
    lk->waiters--;
  }
  lk->locked = true;
  lk->lock.holder = myproc();
  CHECK(hook_acquired(&lk->lock, HOLD_EXCLUSIVE, true, THIS_FRAME));
  release_guard(&lk->guard);
}

void
releasesleep(struct sleeplock *lk)
{
  CHECK(hook_releasing(&lk->lock, HOLD_EXCLUSIVE, RETURN_ADDRESS));
  acquire_guard(&lk->guard);
  lk->locked = false;
  lk->lock.holder = NULL;
  if(lk->waiters)
    wakeup(lk);
  release_guard(&lk->guard);
  lock_event(LOCK_RELEASED, lk, HOLD_EXCLUSIVE);
}

// Only this task can make the answer change, so it needs no lock.
bool
holdingsleep(struct sleeplock *lk)
{
  return lk->locked && lk->lock.holder == myproc();
}
