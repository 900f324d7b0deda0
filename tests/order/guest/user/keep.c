// keep.c: makes the system call that keeps a lock.
#include <unistd.h>

int
main(void)
{
  return syscall(40);
}
