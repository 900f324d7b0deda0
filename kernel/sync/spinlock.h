// spinlock.h: locks that are held briefly, with interrupts off. The holder must not sleep.
#pragma once

#include "kernel/sync/lock.h"

struct spinlock {
  LOCK_HEADER;
  struct cpu *cpu;  // the holder, or NULL
};

// name must last as long as the lock. The line of the call is the lock's class.
void initlock(struct spinlock *lk, const char *name, struct lock_class *class);
#define initlock(lk, name) initlock(lk, name, CLASS_OF_THIS_LINE)

void acquire(struct spinlock *lk);
void release(struct spinlock *lk);

// Take the lock only if that needs no waiting.
bool tryacquire(struct spinlock *lk);

// Does this CPU hold it?
bool holding(struct spinlock *lk);

// Turn interrupts off, and back to what they were. Pairs nest.
void pushcli(void);
void popcli(void);

// A guard is a spinlock inside another kind of lock, or inside the checks, which do not see it.
// sleep() takes one like any other. GUARD is its initial value.
#define GUARD                                                                                      \
  {                                                                                                \
    .lock = {.name = "guard", .magic = GUARD_MAGIC, .kind = LOCK_GUARD }                           \
  }
#define GUARD_MAGIC 0x6a7d10c4
void acquire_guard(struct spinlock *guard);
void release_guard(struct spinlock *guard);
