// A helper guards itself with cli and sti, and so turns interrupts on under its caller's spinlock.
// pushcli and popcli nest, and leave them as they were.
#include "kernel/scenario.h"

static struct spinlock queue_lock;
static int events[NCPU];

static void
count_event(bool careful)
{
  if(careful)
    pushcli();
  else
    cli();
  events[cpuid()]++;
  if(careful)
    popcli();
  else
    sti();  // turns them on
}

static void
enqueue(bool careful)
{
  initlock(&queue_lock, "queue");
  acquire(&queue_lock);  // locks the queue
  count_event(careful);
  release(&queue_lock);
}

SCENARIO(early_sti, "a helper turns interrupts on under its caller's spinlock")
{
  enqueue(false);
}

SCENARIO(early_sti_fixed, "the helper uses pushcli and popcli")
{
  enqueue(true);
}
