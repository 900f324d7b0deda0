// Exit statuses, signals, groups and the x87.
#include "posix.h"

static volatile int caught[NSIG];

static void
count(int number)
{
  caught[number]++;
}

static void
block(int how, int number)
{
  equal(sigprocmask(how, &(sigset_t){ SIGBIT(number) }, NULL), 0);
}

static void
waitpid_chooses_and_polls(void)
{
  int status, slow = spawn(pause()), quick = spawn(exit(300));
  equal(waitpid(slow, &status, WNOHANG), 0);
  equal(waitpid(quick, &status, 0), quick);
  check(WIFEXITED(status) && WEXITSTATUS(status) == 300 % 256);
  fails(waitpid(quick, &status, 0), ECHILD);
  fails(waitpid(1, &status, 0), ECHILD);
  fails(waitpid(slow, &status, 8), EINVAL);
  kill(slow, SIGTERM);
  fails(waitpid(slow, (int *)count, 0), EFAULT);
  check(wait(&status) == slow && WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}

static void
handlers_stay_and_masks_delay(void)
{
  equal(signal(SIGUSR1, count), SIG_DFL);
  check(raise(SIGUSR1) == 0 && raise(SIGUSR1) == 0 && caught[SIGUSR1] == 2);
  block(SIG_BLOCK, SIGUSR1);
  raise(SIGUSR1);
  raise(SIGUSR1);
  equal(outcome(spawn(block(SIG_UNBLOCK, SIGUSR1); equal(caught[SIGUSR1], 2))), 0);
  equal(caught[SIGUSR1], 2);
  block(SIG_UNBLOCK, SIGUSR1);
  equal(caught[SIGUSR1], 3);

  block(SIG_BLOCK, SIGTERM);
  raise(SIGTERM);
  signal(SIGTERM, SIG_IGN);  // which drops it
  signal(SIGTERM, SIG_DFL);
  block(SIG_UNBLOCK, SIGTERM);
}

static void
raise_others(int number)
{
  if(caught[number]++ == 0) {
    raise(number);
    raise(SIGUSR2);
    raise(SIGHUP);
    check(caught[number] == 1 && caught[SIGUSR2] == 0 && caught[SIGHUP] == 1);
  }
}

static void
handlers_nest_unless_masked(void)
{
  signal(SIGUSR2, count);
  signal(SIGHUP, count);
  sigaction(SIGUSR1, &(struct sigaction){ raise_others, SIGBIT(SIGUSR2) }, NULL);
  raise(SIGUSR1);
  check(caught[SIGUSR1] == 2 && caught[SIGUSR2] == 1);
}

static void
sigkill_cannot_be_resisted(void)
{
  equal(signal(SIGKILL, count), SIG_ERR);
  check(signal(0, count) == SIG_ERR && signal(NSIG, count) == SIG_ERR);
  fails(kill(getpid(), NSIG), EINVAL);
  equal(outcome(spawn(sigprocmask(SIG_SETMASK, &(sigset_t){ ~0U }, NULL); raise(SIGKILL))),
        SIGKILL);
  check(kill(1, SIGKILL) == 0 && kill(1, SIGSEGV) == 0);  // init takes no notice
}

static void
fail_a_call(int number)
{
  int saved = errno;
  close(-1);
  errno = saved;
}

static void
signals_interrupt_waits(void)
{
  int fds[2], me = getpid();
  static char data[2 * PAGE];
  pipe(fds);
  signal(SIGUSR1, fail_a_call);
  int pest = spawn(while(kill(me, SIGUSR1) == 0) sleep_ticks(1));
  fails(read(fds[0], data, 1), EINTR);
  fails(sleep(1000), EINTR);
  fails(wait(NULL), EINTR);
  fails(pause(), EINTR);
  kill(pest, SIGKILL);
}

static void
sigsuspend_misses_nothing(void)
{
  signal(SIGCHLD, count);
  block(SIG_BLOCK, SIGCHLD);
  for(int i = 1; i <= 50; i++) {
    int pid = spawn();
    fails(sigsuspend(&(sigset_t){ 0 }), EINTR);
    check(caught[SIGCHLD] == i && outcome(pid) == 0);
  }
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  equal(blocked, SIGBIT(SIGCHLD));
}

static void
groups_are_signalled_together(void)
{
  int leader = spawn(pause()), member = spawn(pause()), other = spawn(pause());
  check(setpgid(leader, 0) == 0 && setpgid(member, leader) == 0 && getpgid(member) == leader);
  fails(setpgid(getppid(), leader), ESRCH);
  equal(kill(-leader, SIGINT), 0);
  check(outcome(leader) == SIGINT && outcome(member) == SIGINT);
  fails(kill(-leader, SIGINT), ESRCH);
  check(kill(other, SIGHUP) == 0 && outcome(other) == SIGHUP);
}

static void
exec_resets_handlers(void)
{
  static char *argv[3001];
  for(int i = 0; i < 3000; i++)
    argv[i] = "-argument";
  signal(SIGUSR1, count);
  signal(SIGUSR2, SIG_IGN);
  block(SIG_BLOCK, SIGHUP);
  equal(execv("/posix", argv), 0);
}

static void
exit_with(int number)
{
  exit(number);
}

static void
divide_by_zero_in_x87(void)
{
  volatile double zero = 0;
  __asm__ volatile("fldcw %0" : : "m"((uint16_t){ 0x37b }));  // unmask that exception
  zero = 1 / zero;
  __asm__ volatile("fwait");
}

static void
faults_become_signals(void)
{
  equal(outcome(spawn(__asm__ volatile("xorl %ecx, %ecx; divl %ecx"))), SIGFPE);
  equal(outcome(spawn(divide_by_zero_in_x87())), SIGFPE);
  equal(outcome(spawn(__asm__ volatile("ud2"))), SIGILL);
  equal(outcome(spawn(__asm__ volatile("int3"))), SIGTRAP);
  equal(outcome(spawn(signal(SIGSEGV, exit_with); *(volatile int *)PAGE = 0)), SIGSEGV << 8);
  equal(outcome(spawn(signal(SIGSEGV, SIG_IGN); *(volatile int *)PAGE = 0)), SIGSEGV);
}

static void
sigpipe_is_for_those_who_ask(void)
{
  int fds[2];
  static char data[PAGE];
  pipe(fds);
  close(fds[0]);
  fails(write(fds[1], data, PAGE), EPIPE);
  signal(SIGPIPE, count);
  fails(write(fds[1], data, PAGE), EPIPE);
  equal(caught[SIGPIPE], 1);
}

static void
spoil_registers(int number)
{
  equal((uintptr_t)__builtin_dwarf_cfa() % 16, 0);
  __asm__ volatile("fninit; fldpi; fldpi; xorl %%ecx, %%ecx; xorl %%edx, %%edx" ::: "ecx", "edx");
  caught[number]++;
}

// Spin with values in the registers and the direction flag set, until *counter reaches limit.
static void
hold_registers(int mark, const volatile int *counter, int limit)
{
  int a = mark, c = mark + 1, d = mark + 2;
  double x = mark + 0.5;
  __asm__ volatile("std; 1: cmpl %5, (%4); jl 1b; pushfl; btl $10, (%%esp); adcl $0, %0;"
                   "leal 4(%%esp), %%esp; cld"
                   : "+a"(a), "+c"(c), "+d"(d), "+t"(x)
                   : "S"(counter), "D"(limit)
                   : "cc", "memory");
  check(a == mark + 1 && c == mark + 1 && d == mark + 2 && (int)(x + x) == 2 * mark + 1);
}

// There are more spinners than CPUs, so they are switched as well as signalled.
static void
registers_and_x87_survive(void)
{
  int pids[6];
  signal(SIGUSR1, spoil_registers);
  for(int i = 0; i < 6; i++)
    pids[i] = spawn(hold_registers(100 * i, &caught[SIGUSR1], 5));
  for(int i = 0, status; i < 6; i++) {
    while(waitpid(pids[i], &status, WNOHANG) == 0) {
      for(int j = i; j < 6; j++)
        kill(pids[j], SIGUSR1);
      sleep_ticks(1);
    }
    equal(status, 0);
  }
}

static int
control_word(void)
{
  uint16_t word;
  __asm__ volatile("fnstcw %0" : "=m"(word));
  return word;
}

static void
x87_is_each_process_own(void)
{
  equal(control_word(), 0x37f);
  __asm__ volatile("fldcw %0" : : "m"((uint16_t){ 0xf7f }));
  equal(outcome(spawn(equal(control_word(), 0xf7f); __asm__ volatile("fninit"))), 0);
  equal(control_word(), 0xf7f);
}

const struct test_case signal_cases[] = {
  CASE(waitpid_chooses_and_polls),
  CASE(handlers_stay_and_masks_delay),
  CASE(handlers_nest_unless_masked),
  CASE(sigkill_cannot_be_resisted),
  CASE(signals_interrupt_waits),
  CASE(sigsuspend_misses_nothing),
  CASE(groups_are_signalled_together),
  CASE(exec_resets_handlers),
  CASE(faults_become_signals),
  CASE(sigpipe_is_for_those_who_ask),
  CASE(registers_and_x87_survive),
  CASE(x87_is_each_process_own),
  { 0 },
};
