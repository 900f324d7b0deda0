// From xv6, fixed by commit c8919e6537. acquire read the CPU's number and then turned interrupts
// off. A timer interrupt in between could move the thread, which then raised another CPU's count
// of held locks. This is why pushcli exists. It takes two CPUs.
#include "kernel/scenario.h"

static int locks_held[NCPU];
static bool finished;

static void
crowd_in(void *unused UNUSED)
{
  while(!__atomic_load_n(&finished, __ATOMIC_RELAXED))
    yield();
}

// Stands for a timer interrupt at the worst moment.
static void
move_if_possible(int from)
{
  while(ncpu > 1 && interrupts_on() && cpuid() == from)
    yield();
}

static void
enter(bool careful)
{
  if(careful)
    pushcli();
  int cpu = cpuid();
  move_if_possible(cpu);
  if(!careful)
    pushcli();
  locks_held[cpu]++;
}

static void
leave(void)
{
  assert(locks_held[cpuid()] > 0);  // finds the wrong count
  locks_held[cpuid()]--;
  popcli();
}

static void
run(bool careful)
{
  struct proc *crowd[NCPU];
  int size = ncpu;
  finished = false;
  for(int i = 0; i < size; i++)
    crowd[i] = kthread_create("crowd", crowd_in, NULL);
  enter(careful);
  leave();
  __atomic_store_n(&finished, true, __ATOMIC_RELAXED);
  for(int i = 0; i < size; i++)
    kthread_join(crowd[i]);
}

SCENARIO(stale_cpu, "reads the CPU's number before turning interrupts off")
{
  run(false);
}

SCENARIO(stale_cpu_fixed, "turns them off first")
{
  run(true);
}
