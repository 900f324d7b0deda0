// spinlock.h: locks that are held briefly, with interrupts off. The holder must not sleep.
#pragma once

#include <stdbool.h>

#include "kernel/sync/callers.h"
#include "kernel/sync/lock.h"

struct spinlock {
  union {
    struct lock lock;
    const char *name;  // lock.name, by the name that xv6 gave it
  };
  struct cpu *cpu;         // the holder, or NULL
  uint32_t pcs[NCALLERS];  // the calls that took it
};

// name must last as long as the lock.
void initlock(struct spinlock *lk, const char *name);
void acquire(struct spinlock *lk);
void release(struct spinlock *lk);

// Take the lock only if that needs no waiting.
bool tryacquire(struct spinlock *lk);

// Does this CPU hold it?
bool holding(struct spinlock *lk);

// Turn interrupts off, and back to what they were. Pairs nest.
void pushcli(void);
void popcli(void);
