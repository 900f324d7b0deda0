// unlocked_counter.c: one of two paths forgets the lock. `count++` is a load and a store, so an
// update can be lost, but the window is one instruction wide. No lock checker sees a lock that is
// not taken. Run `clew explore unlocked_counter`.
#include "kernel/scenario.h"

static struct {
  struct spinlock lock;
  int packets;
} stats;

static void
count_locked(void *arg UNUSED)
{
  acquire(&stats.lock);
  stats.packets++;  // with the lock
  release(&stats.lock);
}

static void
count_unlocked(void *arg UNUSED)
{
  stats.packets++;  // without it
}

static void
run_both(void (*count_sent)(void *))
{
  initlock(&stats.lock, "stats");
  stats.packets = 0;
  struct proc *receiver = kthread_create("receiver", count_locked, NULL);
  struct proc *sender = kthread_create("sender", count_sent, NULL);
  kthread_join(receiver);
  kthread_join(sender);
  assert(stats.packets == 2);
}

SCENARIO(unlocked_counter, "one of two threads counts without the lock")
{
  run_both(count_unlocked);
}

SCENARIO(unlocked_counter_fixed, "both hold it")
{
  run_both(count_locked);
}
