// sleep.h: waiting for a condition without using a CPU. A channel is any address that the
// sleeper and the waker agree on. Always sleep in a loop that tests the condition.
#pragma once

#include <stdbool.h>

#include "kernel/sync/spinlock.h"

// What a sleeper waits for. The kind says what its channel points to, and so who could wake it.
enum wait_kind {
  // Signals do not end these.
  WAIT_SLEEPLOCK,     // struct sleeplock
  WAIT_READ_LOCK,     // struct rwlock
  WAIT_WRITE_LOCK,    // struct rwlock
  WAIT_SEMAPHORE,     // struct semaphore
  WAIT_JOIN,          // the thread's struct proc
  WAIT_DISK,          // an interrupt will come
  WAIT_RESOURCE,      // a buffer, room in the journal, or the like, which other tasks give back
  WAIT_HOUSEKEEPING,  // one of the kernel's own threads has nothing to do
  // Signals end these.
  WAIT_CHANNEL,     // anything: a plain sleep()
  WAIT_CHILD,       // the sleeper's own struct proc
  WAIT_PIPE_READ,   // struct pipe
  WAIT_PIPE_WRITE,  // struct pipe
  WAIT_INPUT,
  WAIT_TIMER,
  WAIT_SIGNAL,
  WAIT_SCENARIO,  // the struct proc of the scenario's thread
};

struct proc;

void sleep_init(void);

// Release lk, sleep until wakeup(chan), and take lk again. No wakeup that is made under lk can
// fall between the release and the sleep. The caller holds no other spinlock.
void sleep(const void *chan, struct spinlock *lk);

// The same, saying what for. False if the wait is one that signals end, and one is pending.
bool sleep_for(enum wait_kind kind, const void *chan, struct spinlock *lk);

// Wake every task that sleeps on chan. Works in interrupt handlers.
void wakeup(const void *chan);

// Wake p if a signal ends its kind of wait.
void wakeup_for_signal(struct proc *p);

// Make a killed process exit from inside its sleep. The caller holds sched_lock.
void wakeup_to_die(struct proc *p);

// "a child", "a pipe to read from", and so on.
const char *wait_kind_name(enum wait_kind kind);
