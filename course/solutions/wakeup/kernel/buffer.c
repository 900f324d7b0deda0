// buffer.c: the semaphores count the slots, and ring_lock guards the ring.
#include "waiting.h"

static struct sem empty, full;
static struct spinlock ring_lock;
static int ring[SLOTS];
static unsigned puts, gets;

void
buffer_init(void)
{
  sem_init(&empty, SLOTS);
  sem_init(&full, 0);
  initlock(&ring_lock, "ring");
}

void
buffer_put(int item)
{
  sem_down(&empty);
  acquire(&ring_lock);
  ring[puts++ % SLOTS] = item;
  release(&ring_lock);
  sem_up(&full);
}

int
buffer_get(void)
{
  sem_down(&full);
  acquire(&ring_lock);
  int item = ring[gets++ % SLOTS];
  release(&ring_lock);
  sem_up(&empty);
  return item;
}
