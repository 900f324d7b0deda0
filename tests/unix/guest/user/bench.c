// bench [SLEEPERS]: the cost of calls, in what rdtsc counts, with so many other processes asleep.
#include "user/lib/utility.h"

#include "check.h"

static int there[2], back[2];

static void
call_getpid(void)
{
  getpid();
}

static void
bounce_byte(void)
{
  char byte;
  write(there[1], "x", 1);
  read(back[0], &byte, 1);
}

static void
fork_and_wait(void)
{
  if(fork() == 0)
    _exit(0);
  wait(NULL);
}

static void
fork_exec_and_wait(void)
{
  if(fork() == 0)
    _exit(execv("/true", (char *[]){ "true", NULL }));
  int status;
  wait(&status);
  equal(status, 0);
}

static void
raise_signal(void)
{
  raise(SIGUSR1);
}

static void
handle(int number)
{
}

// The mean of many rounds, with the loop and the timer's interrupts.
static void
measure(const char *name, void (*work)(void), int rounds)
{
  for(int i = 0; i < 50; i++)
    work();
  uint64_t start = __builtin_ia32_rdtsc();
  for(int i = 0; i < rounds; i++)
    work();
  printf("bench %s %llu\n", name, (__builtin_ia32_rdtsc() - start) / rounds);
}

int
main(int argc, char *argv[])
{
  for(int i = argc > 1 ? atoi(argv[1]) : 0; i > 0; i--)
    spawn(pause());
  sleep_ticks(1);
  check(pipe(there) == 0 && pipe(back) == 0);
  spawn(close(there[1]); for(char byte; read(there[0], &byte, 1) == 1;) write(back[1], &byte, 1));
  signal(SIGUSR1, handle);
  measure("getpid", call_getpid, 10000);
  measure("pipe", bounce_byte, 2000);
  measure("fork", fork_and_wait, 600);
  measure("exec", fork_exec_and_wait, 600);
  measure("signal", raise_signal, 2000);
}
