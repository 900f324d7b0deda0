// A thread polls for a flag while it holds a spinlock, and the thread that would set the flag
// needs that lock. The poller waits for no lock, so there is no cycle to find: the watchdog
// notices that its CPU has stopped taking interrupts.
#include "kernel/scenario.h"

static struct spinlock lock;
static bool answered;

static void
answer(void *unused UNUSED)
{
  acquire(&lock);  // waits behind the poller
  __atomic_store_n(&answered, true, __ATOMIC_RELEASE);
  wakeup(&answered);
  release(&lock);
}

SCENARIO(poll_under_lock, "polls with a spinlock held, for a thread that needs the lock")
{
  initlock(&lock, "mailbox");
  answered = false;
  acquire(&lock);  // takes the lock
  struct proc *answerer = kthread_create("answerer", answer, NULL);
  // clang-format off
  while(!__atomic_load_n(&answered, __ATOMIC_ACQUIRE)) cpu_relax();  // polls
  // clang-format on
  release(&lock);
  kthread_join(answerer);
}

SCENARIO(poll_under_lock_fixed, "sleeps instead, which lets go of the lock")
{
  initlock(&lock, "mailbox");
  answered = false;
  acquire(&lock);
  struct proc *answerer = kthread_create("answerer", answer, NULL);
  while(!answered)
    sleep(&answered, &lock);
  release(&lock);
  kthread_join(answerer);
}
