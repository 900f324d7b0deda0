// sem.c: the test of the count and the sleep are under one hold of the lock.
#include "waiting.h"

void
sem_init(struct sem *s, int count)
{
  initlock(&s->lock, "sem");
  s->count = count;
}

void
sem_down(struct sem *s)
{
  acquire(&s->lock);
  while(s->count == 0)
    sleep(s, &s->lock);
  s->count--;
  release(&s->lock);
}

void
sem_up(struct sem *s)
{
  acquire(&s->lock);
  s->count++;
  wakeup(s);
  release(&s->lock);
}
