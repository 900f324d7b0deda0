// helpers.h: what the lock tests' scenarios share.
#pragma once

#include "kernel/scenario.h"

// Take and release two locks of any kind, one inside the other.
#define NEST(take_outer, give_outer, outer, take_inner, give_inner, inner)                         \
  (take_outer(outer), take_inner(inner), give_inner(inner), give_outer(outer))
#define NEST_SPIN(outer, inner) NEST(acquire, release, outer, acquire, release, inner)
#define NEST_SLEEP(outer, inner)                                                                   \
  NEST(acquiresleep, releasesleep, outer, acquiresleep, releasesleep, inner)
#define NEST_READ(outer, inner)                                                                    \
  NEST(acquireread, releaseread, outer, acquireread, releaseread, inner)

// Wait until `count` threads are here. One that holds a spinlock needs a CPU of its own.
static inline void
meet(int count)
{
  static int arrived;
  __atomic_add_fetch(&arrived, 1, __ATOMIC_SEQ_CST);
  while(__atomic_load_n(&arrived, __ATOMIC_SEQ_CST) < count) {
    if(interrupts_on())
      yield();
    cpu_relax();
  }
}

static inline void
await_sleep(const struct proc *thread)
{
  while(__atomic_load_n(&thread->state, __ATOMIC_SEQ_CST) != SLEEPING)
    yield();
}

// Run fn(0) to fn(count - 1) at once.
static inline void
run_threads(int count, void (*fn)(void *))
{
  struct proc *threads[64];
  for(int i = 0; i < count; i++)
    threads[i] = kthread_create("worker", fn, (void *)i);
  for(int i = 0; i < count; i++)
    kthread_join(threads[i]);
}
