// spinlock.c: spinlocks. The word that makes one locked also says who holds it.
#include "kernel/sync/spinlock.h"

#include "kernel/arch/cpu.h"
#include "kernel/arch/x86.h"
#include "kernel/panic.h"

void
initlock(struct spinlock *lk, const char *name)
{
  *lk = (struct spinlock){ .lock = { .name = name, .kind = LOCK_SPIN } };
}

// Acquire ordering keeps the critical section's loads and stores after this.
static bool
take(struct spinlock *lk)
{
  struct cpu *nobody = NULL;
  return __atomic_compare_exchange_n(&lk->cpu, &nobody, mycpu(), false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED);
}

void
acquire(struct spinlock *lk)
{
  pushcli();  // or an interrupt handler could spin on a lock that its own CPU holds
  if(holding(lk))
    panic("acquire: already holding %s", lk->name);
  while(!take(lk))
    cpu_relax();
  getcallerpcs(__builtin_frame_address(0), lk->pcs);
}

bool
tryacquire(struct spinlock *lk)
{
  pushcli();
  if(!take(lk)) {
    popcli();
    return false;
  }
  getcallerpcs(__builtin_frame_address(0), lk->pcs);
  return true;
}

void
release(struct spinlock *lk)
{
  if(!holding(lk))
    panic("release: not holding %s", lk->name);
  __atomic_store_n(&lk->cpu, NULL, __ATOMIC_RELEASE);
  popcli();
}

bool
holding(struct spinlock *lk)
{
  pushcli();
  bool mine = lk->cpu == mycpu();
  popcli();
  return mine;
}

void
pushcli(void)
{
  bool were_on = interrupts_on();
  cli();
  struct cpu *c = mycpu();  // only now is it sure to stay ours
  if(c->ncli++ == 0)
    c->intena = were_on;
}

void
popcli(void)
{
  struct cpu *c = mycpu();
  assert(!interrupts_on() && c->ncli > 0);
  if(--c->ncli == 0 && c->intena)
    sti();
}
