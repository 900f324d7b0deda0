// runqueue.c: a lottery among the runnable tasks. sched_lock guards everything here.
#include "kernel/proc/runqueue.h"

#include "kernel/proc/sched.h"
#include "lottery.h"

static struct list queue = LIST_INIT(queue);

// A number from 0 to limit - 1, by xorshift.
static uint32_t
random_below(uint32_t limit)
{
  static uint32_t state = 2463534242;
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state % limit;
}

// One for each slot of ptable. The pid tells a new task from the slot's last one.
static struct wallet {
  int pid;
  uint32_t tickets;
} wallets[NPROC];

static struct wallet *
wallet_of(const struct proc *p)
{
  return &wallets[p - ptable];
}

int
settickets(int n)
{
  if(n < 1 || n > MAX_TICKETS)
    return -1;
  acquire(&sched_lock);
  wallet_of(myproc())->tickets = n;
  release(&sched_lock);
  return 0;
}

int
gettickets(void)
{
  return (int)wallet_of(myproc())->tickets;  // only the task itself changes it
}

void
runqueue_add(struct proc *p)
{
  if(wallet_of(p)->pid != p->pid)
    *wallet_of(p) = (struct wallet){ p->pid, myproc() ? wallet_of(myproc())->tickets : 1 };
  list_append(&queue, &p->queue_link);
}

struct proc *
runqueue_pick(void)
{
  uint32_t total = 0;
  list_for_each(p, &queue, struct proc, queue_link)
    total += wallet_of(p)->tickets;
  if(total == 0)
    return NULL;

  uint32_t winner = random_below(total);
  list_for_each(p, &queue, struct proc, queue_link) {
    if(winner < wallet_of(p)->tickets) {
      list_remove(&p->queue_link);
      return p;
    }
    winner -= wallet_of(p)->tickets;
  }
  return NULL;
}
