// runqueue.h: the scheduling policy, which is the choice of who runs next.
// The caller holds sched_lock.
#pragma once

#include "kernel/proc/proc.h"

void runqueue_add(struct proc *p);

// Remove and return the task to run next, or NULL if there is none.
struct proc *runqueue_pick(void);
