// checks.h: every place where locking calls the debugger. Locks work the same without these, and
// LOCKCHECK=0 leaves them out, so skip them on a first reading.
#pragma once

#include "kernel/proc/proc.h"

#define CHECK(hook) (LOCKCHECK ? (hook) : (void)0)

// The frame of the function that a hook should take as the one that the reader called.
#define THIS_FRAME __builtin_frame_address(0)
#define RETURN_ADDRESS ((uint32_t)__builtin_return_address(0))

// A lock's life. The hook for freeing comes while the memory can still be read.
void lock_init(struct lock *lock, const char *name, enum lock_kind kind, struct lock_class *class);
void lock_contended(struct lock *lock, enum hold_mode mode);  // once, before a wait
void hook_lock_init(struct lock *lock, const char *name, enum lock_kind kind,
                    struct lock_class *class);
void hook_memory_freed(void *start, size_t size);

// Taking and releasing. hook_acquired comes with the lock's guard, or the spinlock itself, held.
// may_wait is false for a try.
void hook_wanted(struct lock *lock, enum hold_mode mode);
void hook_spinning(struct spinlock *lk);  // at each turn of the wait
void hook_acquired(struct lock *lock, enum hold_mode mode, bool may_wait, void *frame);
void hook_releasing(struct lock *lock, enum hold_mode mode, uint32_t pc);

// Sleeping. hook_will_sleep comes first, and hook_blocked with sched_lock held.
void hook_will_sleep(enum wait_kind kind, const void *chan, struct spinlock *lk);
void hook_blocked(struct proc *p);
bool hook_may_switch(const char *doing, void *frame);  // false, after a report, if it may not

// Mistakes that the core notices itself.
NORETURN void hook_bad_popcli(void);
NORETURN void hook_interrupts_were_on(struct trapframe *tf);
NORETURN void hook_left_locked(const char *doing);

// The running task is at a point where it must hold nothing.
static ALWAYS_INLINE void
check_nothing_held(const char *doing)
{
  if(LOCKCHECK && unlikely(THIS_CPU(ncli) | myproc()->holds.count))
    hook_left_locked(doing);
}

// An interrupt handler has run. depth is what ncli was when the interrupt came.
static ALWAYS_INLINE void
check_handler(struct trapframe *tf, int depth)
{
  if(LOCKCHECK && unlikely(depth))
    hook_interrupts_were_on(tf);
  if(LOCKCHECK && unlikely(THIS_CPU(ncli) | THIS_CPU(locks.sleeping.count)))
    hook_left_locked("returns");
}

// Tools that watch every operation; see kernel/debug/order/observe.h.
enum lock_event {
  LOCK_WANTED,     // nothing has been taken yet
  LOCK_CONTENDED,  // the wait starts, with interrupts off
  LOCK_SPINNING,   // one turn of the wait for a spinlock or a guard
  LOCK_ACQUIRED,   // interrupts are off
  LOCK_RELEASING,  // it is still held
  LOCK_RELEASED,   // another CPU may have freed it by now
  LOCK_SLEEPING,   // the object is the channel, and sleep's lock is still held
  LOCK_WAKING,     // the object is the channel, and nobody has been woken yet
};

extern int lock_observers;  // how many there are
void hook_lock_event(enum lock_event event, const void *object, enum hold_mode mode);

static ALWAYS_INLINE void
lock_event(enum lock_event event, const void *object, enum hold_mode mode)
{
  if(LOCKCHECK && unlikely(lock_observers))
    hook_lock_event(event, object, mode);
}

// The list for the locks that sleep. An interrupt handler does not hold its task's locks.
static ALWAYS_INLINE struct holds *
sleeping_holds(struct cpu *c)
{
  return likely(c->proc && !c->interrupt_depth) ? &c->proc->holds : &c->locks.sleeping;
}

// The chain of all that the running code holds.
static ALWAYS_INLINE uint32_t
chain_now(struct cpu *c)
{
  if(unlikely(c->locks.spinning.count))
    return c->locks.spinning.chain;
  if(likely(c->proc && c->proc->holds.chain == CHAIN_EMPTY))
    return CHAIN_EMPTY;
  return sleeping_holds(c)->chain;
}
