// From xv6-riscv, fixed by commit 286b2f3c33. Console output held its spinlock while the driver
// slept on a full ring. (This story is worked out from the fix.) The ring is seldom full, so
// might_sleep() makes every call count.
#include "kernel/scenario.h"

enum { RING_SIZE = 32 };

static struct spinlock ring_lock, output_spinlock;
static struct sleeplock output_sleeplock;
static int queued;

static void
send_byte(void)
{
  might_sleep();  // says so each time
  acquire(&ring_lock);
  while(queued == RING_SIZE)
    sleep(&queued, &ring_lock);
  queued++;
  release(&ring_lock);
}

static void
set_up(void)
{
  initlock(&ring_lock, "ring");
  initlock(&output_spinlock, "output");
  initsleeplock(&output_sleeplock, "output");
  queued = 0;
}

SCENARIO(full_ring, "a driver that sleeps when its ring is full is called under a spinlock")
{
  set_up();
  acquire(&output_spinlock);  // keeps the line whole
  send_byte();                // calls the driver
  release(&output_spinlock);
}

SCENARIO(full_ring_fixed, "the outer lock is a sleep lock")
{
  set_up();
  acquiresleep(&output_sleeplock);
  send_byte();
  releasesleep(&output_sleeplock);
}
