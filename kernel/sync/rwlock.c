// rwlock.c: reader-writer locks.
#include "kernel/sync/rwlock.h"

#include "kernel/proc/proc.h"
#include "kernel/sync/sleep.h"

void
initrwlock(struct rwlock *lk, const char *name)
{
  *lk = (struct rwlock){ .lock = { .name = name, .kind = LOCK_RW } };
  initlock(&lk->guard, name);
}

void
acquireread(struct rwlock *lk)
{
  acquire(&lk->guard);
  while(lk->writer || lk->waiting_writers)
    sleep_for(WAIT_READ_LOCK, lk, &lk->guard);
  lk->readers++;
  release(&lk->guard);
}

void
releaseread(struct rwlock *lk)
{
  acquire(&lk->guard);
  if(--lk->readers == 0 && lk->waiting_writers)
    wakeup(lk);
  release(&lk->guard);
}

void
acquirewrite(struct rwlock *lk)
{
  acquire(&lk->guard);
  lk->waiting_writers++;
  while(lk->writer || lk->readers)
    sleep_for(WAIT_WRITE_LOCK, lk, &lk->guard);
  lk->waiting_writers--;
  lk->writer = myproc();
  release(&lk->guard);
}

void
releasewrite(struct rwlock *lk)
{
  acquire(&lk->guard);
  lk->writer = NULL;
  wakeup(lk);
  release(&lk->guard);
}
