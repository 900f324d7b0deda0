// rwlock.h: a sleeping lock for many readers or one writer. A waiting writer holds back new
// readers, so a reader must not take the lock again if anyone ever writes.
#pragma once

#include "kernel/sync/spinlock.h"

struct rwlock {
  LOCK_HEADER;
  struct spinlock guard;  // guards lock.holder, which is the writer, and the fields below
  bool writing;
  int readers, waiting_writers;
};

void initrwlock(struct rwlock *lk, const char *name, struct lock_class *class);
#define initrwlock(lk, name) initrwlock(lk, name, CLASS_OF_THIS_LINE)

void acquireread(struct rwlock *lk);
void releaseread(struct rwlock *lk);
void acquirewrite(struct rwlock *lk);
void releasewrite(struct rwlock *lk);
