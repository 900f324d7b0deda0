// calls.c: lets programs set their tickets. It is not handed in.
#include "kernel/scenario.h"
#include "lottery.h"

SYSCALL(22, settickets)
{
  int n;
  return argint(0, &n) < 0 ? -1 : settickets(n);
}
