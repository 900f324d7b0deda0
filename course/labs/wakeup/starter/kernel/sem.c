// sem.c: a semaphore that works nearly every time. waiting.h says what each function must do.
#include "waiting.h"

void
sem_init(struct sem *s, int count)
{
  initlock(&s->lock, "sem");
  s->count = count;
}

static int
current_count(struct sem *s)
{
  acquire(&s->lock);
  int count = s->count;
  release(&s->lock);
  return count;
}

void
sem_down(struct sem *s)
{
  bool must_wait = current_count(s) == 0;
  acquire(&s->lock);
  if(must_wait)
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
