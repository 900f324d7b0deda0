// rwlock.c: reader-writer locks.
#include "kernel/sync/rwlock.h"

#include "kernel/sync/checks.h"

void(initrwlock)(struct rwlock *lk, const char *name, struct lock_class *class)
{
  lock_init(&lk->lock, name, LOCK_RW, class);
  lk->guard = (struct spinlock)GUARD;
  lk->writing = false;
  lk->readers = lk->waiting_writers = 0;
}

void
acquireread(struct rwlock *lk)
{
  CHECK(hook_wanted(&lk->lock, HOLD_READ));
  acquire_guard(&lk->guard);
  if(lk->writing || lk->waiting_writers)
    lock_contended(&lk->lock, HOLD_READ);
  while(lk->writing || lk->waiting_writers)  // or a stream of readers could starve a writer
    sleep_for(WAIT_READ_LOCK, lk, &lk->guard);
  lk->readers++;
  CHECK(hook_acquired(&lk->lock, HOLD_READ, true, THIS_FRAME));
  release_guard(&lk->guard);
}

void
releaseread(struct rwlock *lk)
{
  CHECK(hook_releasing(&lk->lock, HOLD_READ, RETURN_ADDRESS));
  acquire_guard(&lk->guard);
  if(--lk->readers == 0 && lk->waiting_writers)
    wakeup(lk);
  release_guard(&lk->guard);
  lock_event(LOCK_RELEASED, lk, HOLD_READ);
}

void
acquirewrite(struct rwlock *lk)
{
  CHECK(hook_wanted(&lk->lock, HOLD_EXCLUSIVE));
  acquire_guard(&lk->guard);
  lk->waiting_writers++;
  if(lk->writing || lk->readers)
    lock_contended(&lk->lock, HOLD_EXCLUSIVE);
  while(lk->writing || lk->readers)
    sleep_for(WAIT_WRITE_LOCK, lk, &lk->guard);
  lk->waiting_writers--;
  lk->writing = true;
  lk->lock.holder = myproc();
  CHECK(hook_acquired(&lk->lock, HOLD_EXCLUSIVE, true, THIS_FRAME));
  release_guard(&lk->guard);
}

void
releasewrite(struct rwlock *lk)
{
  CHECK(hook_releasing(&lk->lock, HOLD_EXCLUSIVE, RETURN_ADDRESS));
  acquire_guard(&lk->guard);
  lk->writing = false;
  lk->lock.holder = NULL;
  wakeup(lk);
  release_guard(&lk->guard);
  lock_event(LOCK_RELEASED, lk, HOLD_EXCLUSIVE);
}
