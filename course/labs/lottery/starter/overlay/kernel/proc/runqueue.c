// runqueue.c: the task that has waited longest runs next. This file stands in for Clew's own;
// see kernel/proc/runqueue.h and lottery.h. sched_lock guards everything here.
#include "kernel/proc/runqueue.h"

#include "kernel/proc/sched.h"
#include "lottery.h"

static struct list queue = LIST_INIT(queue);

// A number from 0 to limit - 1, by xorshift.
static UNUSED uint32_t
random_below(uint32_t limit)
{
  static uint32_t state = 2463534242;
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state % limit;
}

int
settickets(UNUSED int n)
{
  // TODO
  return -1;
}

int
gettickets(void)
{
  // TODO
  return 0;
}

void
runqueue_add(struct proc *p)
{
  list_append(&queue, &p->queue_link);
}

struct proc *
runqueue_pick(void)
{
  // TODO: hold a lottery
  list_for_each(p, &queue, struct proc, queue_link) {
    list_remove(&p->queue_link);
    return p;
  }
  return NULL;
}
