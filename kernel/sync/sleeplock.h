// sleeplock.h: locks that may be held for long, and across sleeps. Waiters sleep, so the caller
// of acquiresleep is a task that holds no spinlock.
#pragma once

#include "kernel/sync/spinlock.h"

struct sleeplock {
  LOCK_HEADER;
  struct spinlock guard;  // guards lock.holder and the fields below
  bool locked;
  int waiters;
};

void initsleeplock(struct sleeplock *lk, const char *name, struct lock_class *class);
#define initsleeplock(lk, name) initsleeplock(lk, name, CLASS_OF_THIS_LINE)

void acquiresleep(struct sleeplock *lk);
void releasesleep(struct sleeplock *lk);

// Does this task hold it?
bool holdingsleep(struct sleeplock *lk);
