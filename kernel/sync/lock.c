// lock.c: the two steps that all kinds of lock share.
#include "kernel/sync/checks.h"

void
lock_init(struct lock *lock, const char *name, enum lock_kind kind, struct lock_class *class)
{
  if(LOCKCHECK)
    hook_lock_init(lock, name, kind, class);
  else
    *lock = (struct lock){ .name = name, .kind = kind, .class = class };
}

// Also the place where a probe of lock.contend attaches, so the compiler must keep the call.
NOINLINE void
lock_contended(struct lock *lock, enum hold_mode mode)
{
  __asm__ volatile("" : : "r"(lock));
  lock_event(LOCK_CONTENDED, lock, mode);
}
