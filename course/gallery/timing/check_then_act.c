// check_then_act.c: every access to the balance is under the lock, so there is no data race. But
// the lock is released between checking and paying, and by then the check may be out of date.
// Run `clew explore check_then_act`.
#include "kernel/scenario.h"

static struct spinlock lock;
static int balance;

static void
withdraw(int amount)
{
  acquire(&lock);
  bool enough = balance >= amount;  // the check
  release(&lock);
  if(enough) {
    acquire(&lock);
    balance -= amount;  // the act
    release(&lock);
  }
}

static void
withdraw_in_one_step(int amount)
{
  acquire(&lock);
  if(balance >= amount)
    balance -= amount;
  release(&lock);
}

static void (*pay)(int amount);

static void
later_customer(void *arg UNUSED)
{
  sleep_ticks(3);
  pay(70);
}

static void
run_both(void)
{
  initlock(&lock, "account");
  balance = 100;
  struct proc *other = kthread_create("customer", later_customer, NULL);
  pay(60);
  kthread_join(other);
  assert(balance >= 0);
}

SCENARIO(check_then_act, "the lock is released between checking a balance and spending it")
{
  pay = withdraw;
  run_both();
}

SCENARIO(check_then_act_fixed, "one hold of the lock covers both")
{
  pay = withdraw_in_one_step;
  run_both();
}
