// rwlock.h: a sleeping lock for many readers or one writer. A waiting writer holds back new
// readers.
#pragma once

#include "kernel/sync/spinlock.h"

struct rwlock {
  union {
    struct lock lock;
    const char *name;
  };
  struct spinlock guard;  // guards the fields below
  struct proc *writer;
  int readers, waiting_writers;
};

void initrwlock(struct rwlock *lk, const char *name);
void acquireread(struct rwlock *lk);
void releaseread(struct rwlock *lk);
void acquirewrite(struct rwlock *lk);
void releasewrite(struct rwlock *lk);
