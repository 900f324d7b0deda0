// runqueue.c: round robin, with one queue for all CPUs. sched_lock guards it.
#include "kernel/proc/runqueue.h"

static struct list queue = LIST_INIT(queue);

void
runqueue_add(struct proc *p)
{
  list_append(&queue, &p->queue_link);
}

struct proc *
runqueue_pick(void)
{
  if(list_empty(&queue))
    return NULL;
  struct proc *p = container_of(queue.next, struct proc, queue_link);
  list_remove(&p->queue_link);
  return p;
}
