// semaphore.c: counting semaphores.
#include "kernel/sync/semaphore.h"

#include "kernel/sync/checks.h"

void
initsem(struct semaphore *s, const char *name, int count)
{
  lock_init(&s->lock, name, LOCK_SEMAPHORE, CLASS_OF_THIS_LINE);
  s->guard = (struct spinlock)GUARD;
  s->count = count;
}

void
semdown(struct semaphore *s)
{
  CHECK(hook_wanted(&s->lock, HOLD_SHARED));
  acquire_guard(&s->guard);
  if(s->count <= 0)
    lock_contended(&s->lock, HOLD_SHARED);
  while(s->count <= 0)
    sleep_for(WAIT_SEMAPHORE, s, &s->guard);
  s->count--;
  CHECK(hook_acquired(&s->lock, HOLD_SHARED, true, THIS_FRAME));
  release_guard(&s->guard);
}

void
semup(struct semaphore *s)
{
  CHECK(hook_releasing(&s->lock, HOLD_SHARED, RETURN_ADDRESS));
  acquire_guard(&s->guard);
  s->count++;
  wakeup(s);
  release_guard(&s->guard);
  lock_event(LOCK_RELEASED, s, HOLD_SHARED);
}
