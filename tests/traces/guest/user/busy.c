// busy SAMPLES PRINT_EVERY: keep every part of the kernel at work while it is sampled.
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

int start_sampling(int samples, int print_every), sampling_done(void);

static char data[3000];

static void
on_signal(int number UNUSED)
{
  getppid();
}

static void
use_files(void)
{
  struct stat st;
  mkdir("folder");
  int fd = open("folder/a", O_CREATE | O_RDWR);
  write(fd, data, sizeof(data));
  lseek(fd, 10, SEEK_SET);
  read(fd, data, 100);
  close(fd);
  rename("folder/a", "folder/b");
  stat("folder/b", &st);
  unlink("folder/b");
  unlink("folder");
}

static void
use_processes(void)
{
  int ends[2];
  pipe(ends);
  if(fork() == 0) {
    dup2(ends[1], STDOUT_FILENO);
    execv("/echo", (char *[]){ "echo", "hello", NULL });
  }
  close(ends[1]);
  while(read(ends[0], data, 2) > 0)
    ;
  close(ends[0]);
  wait(NULL);
}

int
main(int argc UNUSED, char *argv[])
{
  signal(SIGUSR1, on_signal);
  start_sampling(atoi(argv[1]), atoi(argv[2]));
  while(!sampling_done()) {
    use_files();
    use_processes();
    for(int i = 0; i < 20; i++)
      raise(SIGUSR1);
    sbrk(8192);
    sbrk(-8192);
  }
  return 0;
}
