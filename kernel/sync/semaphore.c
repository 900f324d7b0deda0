// semaphore.c: counting semaphores.
#include "kernel/sync/semaphore.h"

#include "kernel/sync/sleep.h"

void
initsem(struct semaphore *s, const char *name, int count)
{
  *s = (struct semaphore){ .lock = { .name = name, .kind = LOCK_SEMAPHORE }, .count = count };
  initlock(&s->guard, name);
}

void
semdown(struct semaphore *s)
{
  acquire(&s->guard);
  while(s->count <= 0)
    sleep_for(WAIT_SEMAPHORE, s, &s->guard);
  s->count--;
  release(&s->guard);
}

void
semup(struct semaphore *s)
{
  acquire(&s->guard);
  s->count++;
  wakeup(s);
  release(&s->guard);
}
