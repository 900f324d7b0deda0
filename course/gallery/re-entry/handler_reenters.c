// Code waits for the timer with a spinlock held, and turns interrupts on behind the checks' back
// so that the tick can come. The handler wants the same lock. sleep() is the way to wait.
#include "kernel/scenario.h"

static struct spinlock clock_lock;
static volatile bool rang;

static void
ring(void *arg UNUSED)
{
  acquire(&clock_lock);  // the handler's turn
  rang = true;
  wakeup(&clock_lock);
  release(&clock_lock);
}

static void
wait_for_alarm(bool careful)
{
  initlock(&clock_lock, "clock");
  acquire(&clock_lock);  // the task's turn
  rang = false;
  on_next_tick(ring, NULL);
  while(!rang) {
    if(careful)
      sleep(&clock_lock, &clock_lock);
    else
      __asm__ volatile("sti; hlt; cli" : : : "memory");  // lets the tick in
  }
  release(&clock_lock);
}

SCENARIO(handler_reenters, "an interrupt handler takes the lock that the interrupted code holds")
{
  wait_for_alarm(false);
}

SCENARIO(handler_reenters_fixed, "the task sleeps, which releases the lock")
{
  wait_for_alarm(true);
}
