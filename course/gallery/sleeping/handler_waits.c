// An interrupt handler runs on the stack of whichever task it interrupted, and cannot wait. If it
// needs a sleep lock, it must hand the job to a task.
#include "kernel/scenario.h"

static struct sleeplock disk;
static struct semaphore ticked;

static void
flush(void)
{
  acquiresleep(&disk);  // wants the disk
  releasesleep(&disk);
}

static void
flush_in_handler(void *arg UNUSED)
{
  flush();
  semup(&ticked);
}

static void
wake_flusher(void *arg UNUSED)
{
  semup(&ticked);
}

static void
wait_for_tick(void (*handler)(void *))
{
  initsleeplock(&disk, "disk");
  initsem(&ticked, "ticked", 0);
  on_next_tick(handler, NULL);
  semdown(&ticked);
}

SCENARIO(handler_waits, "a timer callback takes a sleep lock")
{
  wait_for_tick(flush_in_handler);
}

SCENARIO(handler_waits_fixed, "the callback wakes a task, which takes it")
{
  wait_for_tick(wake_flusher);
  flush();
}
