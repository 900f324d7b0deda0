// spinlock.c: spinlocks. The word that makes one locked also says who holds it.
//
// The locking ends with lock() and unlock(). acquire() and release() add the checks, doing
// the usual case in line and leaving every other to the hooks.
#include "kernel/sync/spinlock.h"

#include "kernel/sync/checks.h"
#include "kernel/sync/record.h"

static ALWAYS_INLINE struct cpu *
interrupts_off(void)
{
  uint32_t flags = readeflags();
  cli();
  struct cpu *c = mycpu();  // only now is it sure to stay ours
  if(likely(c->ncli == 0)) {
    c->intena = flags & FL_IF;
    c->ncli = 1;
  } else {
    c->ncli++;
  }
  return c;
}

static ALWAYS_INLINE void
interrupts_back(struct cpu *c)
{
  if(likely(--c->ncli == 0 && c->intena))
    sti_unchecked();
}

// Acquire ordering keeps the critical section's loads and stores after this.
static ALWAYS_INLINE bool
try_lock(struct spinlock *lk, struct cpu *c)
{
  struct cpu *nobody = NULL;
  return __atomic_compare_exchange_n(&lk->cpu, &nobody, c, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED);
}

static bool
is_guard(const struct spinlock *lk)
{
  return lk->lock.magic == GUARD_MAGIC;
}

static ALWAYS_INLINE void
spin(struct spinlock *lk, struct cpu *c)
{
  if(LOCKCHECK && !is_guard(lk))
    lock_contended(&lk->lock, HOLD_EXCLUSIVE);
  do {
    CHECK(hook_spinning(lk));
    cpu_relax();
  } while(!try_lock(lk, c));
  CHECK((void)(c->locks.waits_for = NULL));
}

static ALWAYS_INLINE void
lock(struct spinlock *lk)
{
  struct cpu *c = interrupts_off();  // or a handler could spin on a lock that its own CPU holds
  if(unlikely(!try_lock(lk, c)))
    spin(lk, c);
}

// Release ordering keeps them before this.
static ALWAYS_INLINE void
unlock(struct spinlock *lk, struct cpu *c)
{
  __atomic_store_n(&lk->cpu, NULL, __ATOMIC_RELEASE);
  interrupts_back(c);
}

void(initlock)(struct spinlock *lk, const char *name, struct lock_class *class)
{
  lock_init(&lk->lock, name, LOCK_SPIN, class);
  lk->cpu = NULL;
}

static NOINLINE void
acquire_by_hooks(struct spinlock *lk, void *frame)
{
  if(is_guard(lk)) {
    acquire_guard(lk);
    return;
  }
  hook_wanted(&lk->lock, HOLD_EXCLUSIVE);
  lock(lk);
  hook_acquired(&lk->lock, HOLD_EXCLUSIVE, true, frame);
}

static NOINLINE void
finish_by_hooks(struct spinlock *lk, void *frame, bool taken)
{
  if(!taken)
    spin(lk, mycpu());
  hook_acquired(&lk->lock, HOLD_EXCLUSIVE, true, frame);
}

void
acquire(struct spinlock *lk)
{
  if(!LOCKCHECK) {
    lock(lk);
  } else if(unlikely(lock_observers || lk->lock.self != &lk->lock)) {
    acquire_by_hooks(lk, THIS_FRAME);
  } else {
    struct cpu *c = interrupts_off();
    if(unlikely(!try_lock(lk, c)))
      finish_by_hooks(lk, THIS_FRAME, false);
    else if(held_add_checked(&c->locks.spinning, &c->locks.cache, chain_now(c), &lk->lock))
      record_callers(THIS_FRAME, lk->pcs);
    else
      finish_by_hooks(lk, THIS_FRAME, true);
  }
}

bool
tryacquire(struct spinlock *lk)
{
  CHECK(hook_wanted(&lk->lock, HOLD_EXCLUSIVE));
  struct cpu *c = interrupts_off();
  if(!try_lock(lk, c)) {
    interrupts_back(c);
    return false;
  }
  CHECK(hook_acquired(&lk->lock, HOLD_EXCLUSIVE, false, THIS_FRAME));
  return true;
}

static NOINLINE void
release_by_hooks(struct spinlock *lk, uint32_t pc)
{
  if(is_guard(lk)) {
    release_guard(lk);
    return;
  }
  hook_releasing(&lk->lock, HOLD_EXCLUSIVE, pc);
  unlock(lk, mycpu());
  lock_event(LOCK_RELEASED, lk, HOLD_EXCLUSIVE);
}

void
release(struct spinlock *lk)
{
  struct cpu *c = mycpu();
  if(LOCKCHECK) {
    if(unlikely(lock_observers | (readeflags() & FL_IF)) ||
       !held_remove_newest(&c->locks.spinning, &lk->lock)) {
      release_by_hooks(lk, RETURN_ADDRESS);
      return;
    }
    lk->lock.released_at = RETURN_ADDRESS;
  }
  unlock(lk, c);
}

bool
holding(struct spinlock *lk)
{
  struct cpu *c = interrupts_off();
  bool mine = lk->cpu == c;
  interrupts_back(c);
  return mine;
}

void
acquire_guard(struct spinlock *guard)
{
  lock(guard);
}

void
release_guard(struct spinlock *guard)
{
  unlock(guard, mycpu());
}

void
pushcli(void)
{
  struct cpu *c = interrupts_off();
  if(LOCKCHECK && c->ncli == c->locks.spinning.count + 1)
    c->locks.pushed_at = RETURN_ADDRESS;
}

void
popcli(void)
{
  struct cpu *c = mycpu();
  if(LOCKCHECK && unlikely(interrupts_on() || c->ncli <= c->locks.spinning.count))
    hook_bad_popcli();
  interrupts_back(c);
}
