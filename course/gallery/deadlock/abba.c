// abba.c: two transfers in opposite directions. Each locks its own account first, and then waits
// for the other's. On one CPU they take turns and nothing hangs, but the two orders are reported.
#include "kernel/scenario.h"

struct account {
  struct spinlock lock;
  int balance;
};

static struct account checking, savings;
static int arrived;

// Real code is this unlucky once in a while. Here each side waits for the other, to make it sure.
static void
meet(void)
{
  __atomic_add_fetch(&arrived, 1, __ATOMIC_SEQ_CST);
  while(ncpu > 1 && __atomic_load_n(&arrived, __ATOMIC_SEQ_CST) < 2)
    cpu_relax();
}

static NOINLINE void
transfer(struct account *from, struct account *to, int amount)
{
  acquire(&from->lock);
  meet();
  acquire(&to->lock);
  from->balance -= amount;
  to->balance += amount;
  release(&to->lock);
  release(&from->lock);
}

// The fix: whichever way the money goes, lock the account with the lower address first.
static void
transfer_in_order(struct account *from, struct account *to, int amount)
{
  acquire(&MIN(from, to)->lock);
  acquire(&MAX(from, to)->lock);
  from->balance -= amount;
  to->balance += amount;
  release(&to->lock);
  release(&from->lock);
}

static void (*move)(struct account *from, struct account *to, int amount);

static void
payer(void *arg UNUSED)
{
  move(&checking, &savings, 10);
}

static void
payee(void *arg UNUSED)
{
  move(&savings, &checking, 20);
}

static void
run_both(void)
{
  initlock(&checking.lock, "checking");
  initlock(&savings.lock, "savings");
  arrived = 0;
  struct proc *first = kthread_create("payer", payer, NULL);
  struct proc *second = kthread_create("payee", payee, NULL);
  kthread_join(first);
  kthread_join(second);
}

SCENARIO(abba, "two threads take two spinlocks in opposite orders")
{
  move = transfer;
  run_both();
}

SCENARIO(abba_fixed, "both take them in the order of their addresses")
{
  move = transfer_in_order;
  run_both();
}
