// Kills a job in which each process forks and exits at once. They write to no memory, so they take
// no page fault that would give the kernel another chance to notice the signal.
#include "user/lib/utility.h"

int
main(void)
{
  int ends[2];
  char byte;
  pipe(ends);
  for(int round = 0; round < 5; round++) {
    int job = fork();
    if(job == 0) {
      setpgid(0, 0);
      write(ends[1], "", 1);
      __asm__ volatile("1: movl %0, %%eax; int $64; testl %%eax, %%eax; jle 1b\n"
                       "movl %1, %%eax; int $64"
                       :
                       : "i"(SYS_fork), "i"(SYS_exit));
    }
    read(ends[0], &byte, 1);
    sleep_ticks(2);
    kill(-job, SIGKILL);
  }
  close(ends[1]);
  return read(ends[0], &byte, 1);  // 0 when the last of them is gone
}
