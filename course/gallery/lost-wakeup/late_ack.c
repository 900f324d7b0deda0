// From xv6-riscv, fixed by commit 792d60e912. The disk's interrupt handler emptied the ring of
// finished requests, and then acknowledged the interrupt. A request that finished in between had
// its interrupt acknowledged along with the first, and its owner slept for ever.
// (This interleaving is worked out from the fix.)
#include "kernel/scenario.h"

static struct spinlock disk_lock;  // guards everything below
static bool done[2];

// A make-believe device, which finishes the second request while the first is being handled.
static int finished, collected;
static bool interrupt_raised;

static void
device_finishes_next(void)
{
  if(finished < 2) {
    finished++;
    interrupt_raised = true;
  }
}

static void
collect_finished(void)
{
  for(; collected < finished; collected++) {
    done[collected] = true;
    wakeup(&done);  // the only wakeup
  }
  device_finishes_next();
}

static void
handler(void *acknowledge_first)
{
  acquire(&disk_lock);
  while(interrupt_raised) {
    if(acknowledge_first)
      interrupt_raised = false;
    collect_finished();
    if(!acknowledge_first)
      interrupt_raised = false;  // also forgets the request that has just finished
  }
  release(&disk_lock);
}

static void
wait_for_both_requests(bool acknowledge_first)
{
  initlock(&disk_lock, "disk");
  acquire(&disk_lock);
  finished = collected = done[0] = done[1] = 0;
  device_finishes_next();
  on_next_tick(handler, (void *)acknowledge_first);
  while(!done[0] || !done[1])
    sleep(&done, &disk_lock);  // sleeps for ever
  release(&disk_lock);
}

SCENARIO(late_ack, "a disk handler acknowledges its interrupt after emptying the ring")
{
  wait_for_both_requests(false);
}

SCENARIO(late_ack_fixed, "the handler acknowledges first")
{
  wait_for_both_requests(true);
}
