// A program in ordinary C, which calls a lab's system call and falls off the end of main.
#include <stdio.h>
#include <unistd.h>

int
main(int argc, char *argv[])
{
  printf("%5d|%s\n", syscall(23, 20, 22), argv[argc - 1]);
  if(argc > 2)
    *(volatile int *)NULL = 1;  // null write
}
