// checker.h: what the files that join the validator to the kernel share.
#pragma once

#include "kernel/debug/order/holders.h"
#include "kernel/sync/checks.h"

// A guard, for the order graph and its lists.
extern struct spinlock order_lock;

// The running code's lists. Interrupts are off.
static inline struct holder
this_holder(void)
{
  struct cpu *c = mycpu();
  return (struct holder){ sleeping_holds(c), &c->locks.spinning, &c->locks.cache };
}

// lifetime.c: lock->self is wrong. Start it afresh if it was moved here, or else report that it
// was never initialised.
void lock_adopt(struct lock *lock);

// misuse.c: each of these is a report, and the end.
NORETURN void misuse_uninitialised(const struct lock *lock);
NORETURN void misuse_release(const struct lock *lock, enum hold_mode mode);
NORETURN void misuse_destroy(const struct lock *lock, const char *doing);
NORETURN void misuse_interrupts_on(void);

// atomic.c: report, once for each place, something that may sleep where that is forbidden.
// own_depth is how much of pushcli's depth the operation itself accounts for.
void check_may_sleep(const struct lock *lock, const char *doing, int own_depth, void *frame);

// deadlock.c: report, and never return, if this CPU's wait is part of a cycle.
void check_deadlock(void);
