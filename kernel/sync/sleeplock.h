// sleeplock.h: locks that may be held for long, and across sleeps. Waiters sleep.
#pragma once

#include "kernel/sync/spinlock.h"

struct sleeplock {
  union {
    struct lock lock;
    const char *name;
  };
  struct spinlock guard;  // guards the fields below
  struct proc *holder;
  int waiters;
};

void initsleeplock(struct sleeplock *lk, const char *name);
void acquiresleep(struct sleeplock *lk);
void releasesleep(struct sleeplock *lk);
bool holdingsleep(struct sleeplock *lk);
