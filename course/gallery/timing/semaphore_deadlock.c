// semaphore_deadlock.c: a job needs two of the pool's two buffers, and takes them one at a time.
// If two jobs get one each, both wait for ever. Semaphores have no owner, so the lock order checker
// cannot warn of it. Run `clew explore semaphore_deadlock`.
#include "kernel/scenario.h"

static struct semaphore buffers, turnstile;
static bool take_turns;

static void
job(void)
{
  if(take_turns)
    semdown(&turnstile);
  semdown(&buffers);
  semdown(&buffers);  // the second buffer
  if(take_turns)
    semup(&turnstile);

  semup(&buffers);
  semup(&buffers);
}

static void
later_job(void *arg UNUSED)
{
  sleep_ticks(3);
  job();
}

static void
run_both(void)
{
  initsem(&buffers, "buffers", 2);
  initsem(&turnstile, "turnstile", 1);
  struct proc *other = kthread_create("job", later_job, NULL);
  job();
  kthread_join(other);
}

SCENARIO(semaphore_deadlock, "two jobs each get half of what they need")
{
  take_turns = false;
  run_both();
}

SCENARIO(semaphore_deadlock_fixed, "only one job at a time collects its buffers")
{
  take_turns = true;
  run_both();
}
