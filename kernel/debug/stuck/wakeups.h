// wakeups.h: the last wakeup() on each recently used channel, to explain a lost one.
#pragma once

#include "kernel/proc/proc.h"

struct wakeup {
  const void *chan;
  uint32_t sequence;  // later wakeups have higher ones
  int pid;            // of the waker, or 0 for an interrupt handler
  bool woke_someone;
  uint32_t pcs[NCALLERS];
};

// NULL if there has been none, or it is forgotten. The caller holds sched_lock or stops the world.
const struct wakeup *last_wakeup(const void *chan);
