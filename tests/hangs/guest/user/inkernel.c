// inkernel semaphore | flag | locked | pipe: hangs where a system call is at fault.
#include <sys/wait.h>
#include <unistd.h>

int fill_quietly(void), hang_in_kernel(int how);

int
main(int argc, char *argv[])
{
  int fds[2];
  char byte;
  if(argv[1][0] != 'p')
    return hang_in_kernel(argv[1][0]);
  pipe(fds);
  if(fork() == 0)
    return read(fds[0], &byte, 1);
  fill_quietly();
  return wait(NULL);
}
