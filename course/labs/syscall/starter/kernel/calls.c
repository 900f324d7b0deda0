// calls.c: your system calls. README.md says what each must do.
#include "calls.h"
#include "kernel/scenario.h"

// int triple(int n): an example.
SYSCALL(SYS_triple, triple)
{
  int n;
  if(argint(0, &n) < 0)
    return -1;
  return 3 * n;
}

// TODO: int setname(const char *name)

// TODO: int children(struct child *list, int room)
