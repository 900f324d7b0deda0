// try: a place to try your calls. It is not handed in.
#include <stdio.h>

#include "calls.h"

// Each SYSCALL in the kernel gives programs a function of its name.
int triple(int n);
int setname(const char *name);
int children(struct child *list, int room);

int
main(void)
{
  printf("triple(14) is %d\n", triple(14));
  return 0;
}
