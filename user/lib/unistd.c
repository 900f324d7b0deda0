// unistd.c: the Unix calls that are a step away from a system call.
#include <errno.h>
#include <unistd.h>

int errno;

int
wait(int *status)
{
  return waitpid(-1, status, 0);
}

int
sleep(unsigned seconds)
{
  return sleep_ticks(MIN(seconds, UINT32_MAX / TICKS_PER_SECOND) * TICKS_PER_SECOND);
}

char *
getcwd(char *buffer, size_t size)
{
  return syscall(SYS_getcwd, buffer, size) < 0 ? NULL : buffer;
}
