// semaphore.h: counting semaphores. They have no owner: any task or handler may call semup.
#pragma once

#include "kernel/sync/spinlock.h"

struct semaphore {
  union {
    struct lock lock;
    const char *name;
  };
  struct spinlock guard;  // guards the fields below
  int count;
};

void initsem(struct semaphore *s, const char *name, int count);
void semdown(struct semaphore *s);
void semup(struct semaphore *s);
