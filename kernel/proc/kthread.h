// kthread.h: kernel threads. They are preempted like processes, but have no user memory.
#pragma once

#include "kernel/proc/proc.h"

// Run fn(arg) in a new thread, which ends when fn returns. Panics if there is no room for one.
struct proc *kthread_create(const char *name, void (*fn)(void *), void *arg);

// The same, but NULL if there is no room.
struct proc *kthread_try_create(const char *name, void (*fn)(void *), void *arg);

// Wait for the thread to end, and free it. At most one caller may do so, once.
void kthread_join(struct proc *thread);

// The same, but a signal ends the wait. Then the result is false, and init will free the thread.
bool kthread_join_interruptible(struct proc *thread);
