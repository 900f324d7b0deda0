// rare_lost_wakeup.c: a reader sees that no data has come, lets go of the lock for a moment, and
// sleeps. The data nearly always comes much later. If it comes in that moment, its wakeup finds
// nobody. Run `clew explore rare_lost_wakeup`.
#include "kernel/scenario.h"

static struct spinlock lock;
static bool arrived;

static void
device(void *arg UNUSED)
{
  sleep_ticks(3);
  acquire(&lock);
  arrived = true;    // the data comes
  wakeup(&arrived);  // the wakeup
  release(&lock);
}

static bool
has_arrived(void)
{
  acquire(&lock);
  bool answer = arrived;  // the test
  release(&lock);
  return answer;
}

static struct proc *
start_device(void)
{
  initlock(&lock, "device");
  arrived = false;
  return kthread_create("device", device, NULL);
}

SCENARIO(rare_lost_wakeup, "the lock is dropped between the test and the sleep")
{
  struct proc *thread = start_device();
  while(!has_arrived()) {
    acquire(&lock);
    sleep(&arrived, &lock);  // the sleep
    release(&lock);
  }
  kthread_join(thread);
}

SCENARIO(rare_lost_wakeup_fixed, "one hold of the lock covers the test and the sleep")
{
  struct proc *thread = start_device();
  acquire(&lock);
  while(!arrived)
    sleep(&arrived, &lock);
  release(&lock);
  kthread_join(thread);
}
