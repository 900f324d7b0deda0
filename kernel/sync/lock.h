// lock.h: what every kind of lock has in common.
#pragma once

#include <stdint.h>

enum lock_kind { LOCK_UNINITIALISED, LOCK_SPIN, LOCK_SLEEP, LOCK_RW, LOCK_SEMAPHORE };

// The first field of each kind of lock.
struct lock {
  const char *name;
  enum lock_kind kind;
};

// Any kind of lock: its object was reused or moved, so drop its order history.
void lock_forget(void *lock);
