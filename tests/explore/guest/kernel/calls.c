// calls.c: system calls with a timing bug, for whole-system runs.
#include "kernel/scenario.h"

static struct spinlock lock;
static int tickets;

static void
make_lock(void)
{
  initlock(&lock, "tickets");
}

ON_BOOT(make_lock);

SYSCALL(40, take_ticket)
{
  acquire(&lock);
  int mine = tickets;
  release(&lock);
  acquire(&lock);
  tickets = mine + 1;  // stale ticket
  release(&lock);
  return mine;
}

SYSCALL(41, check_tickets)
{
  acquire(&lock);
  assert(tickets == 2);
  release(&lock);
  return 0;
}
