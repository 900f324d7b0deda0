// semaphore.h: counting semaphores. They have no owner: any task or handler may call semup.
#pragma once

#include "kernel/sync/spinlock.h"

struct semaphore {
  LOCK_HEADER;
  struct spinlock guard;  // guards count
  int count;
};

void initsem(struct semaphore *s, const char *name, int count);

// Wait until the count is above 0, and take one. The caller is a task that holds no spinlock.
void semdown(struct semaphore *s);
void semup(struct semaphore *s);
