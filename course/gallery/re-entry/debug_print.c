// A debug print inside a critical section calls a function that takes the same lock.
#include "kernel/scenario.h"

static struct spinlock pool_lock;
static int nfree = 8;

static int
count_free(void)
{
  acquire(&pool_lock);  // again
  int count = nfree;
  release(&pool_lock);
  return count;
}

static void
allocate(bool careful)
{
  initlock(&pool_lock, "pool");
  acquire(&pool_lock);  // first
  nfree--;
  cprintf("%d left\n", careful ? nfree : count_free());  // the debug print
  release(&pool_lock);
}

SCENARIO(debug_print, "a debug print takes the lock that its caller holds")
{
  allocate(false);
}

SCENARIO(debug_print_fixed, "it reads the count that the held lock guards")
{
  allocate(true);
}
