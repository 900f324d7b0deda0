// A lab's system calls.
#include "kernel/scenario.h"

#define ADD_NUMBER 23

SYSCALL(22, negate)
{
  int n;
  return argint(0, &n) < 0 ? -1 : -n;
}

SYSCALL(ADD_NUMBER, add)
{
  int a, b;
  return argint(0, &a) < 0 || argint(1, &b) < 0 ? -1 : a + b;
}

SCENARIO(greeting, "says hello from the kernel")
{
  cprintf("hello from a thread\n");
}
