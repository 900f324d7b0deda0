// From xv6-riscv, fixed by commit 26f306113a. To save time, wakeup looked at a process's state
// before it took the process's lock. sleep had let go of the disk's lock but not yet marked the
// process asleep, so the disk's wakeup passed it by. It takes two CPUs.
#include "kernel/scenario.h"

static struct spinlock disk_lock, process_lock;
static bool asleep;    // process_lock is meant to guard this
static int disk_came;  // lets the sleeper linger in the gap, so that the bug shows every time

static void
model_sleep(void)
{
  acquire(&process_lock);
  release(&disk_lock);
  while(ncpu > 1 && !__atomic_load_n(&disk_came, __ATOMIC_ACQUIRE))
    cpu_relax();
  for(asleep = true; asleep;)
    sleep(&asleep, &process_lock);  // sleeps for ever
  release(&process_lock);
}

static void
disk_finishes(void *careful)
{
  acquire(&disk_lock);
  bool worth_locking = careful || asleep;
  __atomic_store_n(&disk_came, 1, __ATOMIC_RELEASE);
  if(worth_locking) {
    acquire(&process_lock);
    asleep = false;
    wakeup(&asleep);
    release(&process_lock);
  }
  release(&disk_lock);
}

static void
run(bool careful)
{
  initlock(&disk_lock, "disk");
  initlock(&process_lock, "process");
  asleep = false;
  disk_came = 0;
  acquire(&disk_lock);
  struct proc *disk = kthread_create("disk", disk_finishes, (void *)careful);
  model_sleep();
  kthread_join(disk);
}

SCENARIO(unlocked_peek, "wakeup reads a process's state without its lock")
{
  run(false);
}

SCENARIO(unlocked_peek_fixed, "wakeup takes the lock first")
{
  run(true);
}
