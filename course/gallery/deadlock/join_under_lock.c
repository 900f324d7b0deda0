// A task shuts a worker down and waits for its end, with a lock that the worker still needs.
#include "kernel/scenario.h"

static struct sleeplock device;

static void
work(void *arg UNUSED)
{
  acquiresleep(&device);  // the worker's last job
  releasesleep(&device);
}

static void
shut_down(bool careful)
{
  initsleeplock(&device, "device");
  acquiresleep(&device);  // locks the device
  struct proc *worker = kthread_create("worker", work, NULL);
  if(careful)
    releasesleep(&device);
  kthread_join(worker);  // waits for the worker
  if(!careful)
    releasesleep(&device);
}

SCENARIO(join_under_lock, "a thread is joined under a lock that it waits for")
{
  shut_down(false);
}

SCENARIO(join_under_lock_fixed, "the lock is released before the join")
{
  shut_down(true);
}
