// crash HOW: a program that is traced. Tests find the lines by their comments.
#include <backtrace.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TRAP_FLAG 0x100
#define KERNEL_TEXT 0x80100000

int start_spinner(void), kernel_trace(void), kernel_panic(void), trace_next_tick(void);

static volatile int zero;

NOINLINE void
store(int *to, const char *label, int value)
{
  to[2] = value;  // stores
  puts(label);
}

static void
null(void)
{
  store((int *)zero, "label", 42);  // calls store
}

static void
in_library(void)
{
  zero = strlen((char *)zero);  // calls strlen
}

NOINLINE int
recurse(int depth)
{
  return recurse(depth + 1) + zero;  // recurses
}

static void
overflow(void)
{
  recurse(0);  // starts to recurse
}

static void
giant(void)
{
  char frame[300000];
  frame[zero] = 1;
  __asm__ volatile("" : : "r"(frame) : "memory");
}

static void
wild(void)
{
  ((void (*)(void))(zero + 0x1234))();  // calls nothing
}

NOINLINE void
overrun(void)
{
  char name[8];
  memset(name, 'A', zero + 40);
  __asm__ volatile("" : : "r"(name) : "memory");
}

NOINLINE void
overrun_caller(void)
{
  char room[64];
  overrun();
  __asm__ volatile("" : : "r"(room) : "memory");
}

static void
smash(void)
{
  overrun_caller();  // calls overrun_caller
}

static void
kernel_string(void)
{
  store((int *)zero, (char *)KERNEL_TEXT, 0);
}

static void
kernel_stack(void)
{
  __asm__ volatile("movl %0, %%esp; movl %0, %%ebp; ud2" : : "i"(0xf001fff0));
}

static void
kernel_jump(void)
{
  __asm__ volatile("movl %0, %%esp; jmp *%1" : : "i"(0xf001fff0), "r"(KERNEL_TEXT + 0x1000));
}

static void
own_trace(void)
{
  backtrace();  // own trace
}

static void
system_call(void)
{
  kernel_trace();  // asks for a trace
}

static void
panic(void)
{
  kernel_panic();  // asks for a panic
}

static void
tick(void)
{
  trace_next_tick();
  __asm__ volatile("movl $20000000, %%ecx; 1: loop 1b" : : : "ecx");  // is interrupted
}

static void
trace_and_go_on(int number UNUSED)
{
  backtrace();  // handler
}

static void
trace_and_exit(int number)
{
  trace_and_go_on(number);
  _exit(0);
}

static void
handler(void)
{
  signal(SIGSEGV, trace_and_exit);
  null();  // faults with a handler
}

static ALWAYS_INLINE void
set_stepping(int on)
{
  __builtin_ia32_writeeflags_u32((__builtin_ia32_readeflags_u32() & ~TRAP_FLAG) | on);
}

static void
step_out(int number UNUSED)
{
  set_stepping(TRAP_FLAG);
}

static void
signal_steps(void)
{
  signal(SIGTRAP, trace_and_go_on);
  signal(SIGUSR1, step_out);
  raise(SIGUSR1);  // raises
}

static void
nested_steps(void)
{
#ifndef __clang__
  int calls = 0;
  // clang-format off
  void count(void) { calls++; }  // nested function
  // clang-format on
  void (*volatile pointer)(void) = count;
  signal(SIGTRAP, trace_and_go_on);
  set_stepping(TRAP_FLAG);
  pointer();  // calls count
  set_stepping(0);
  printf("calls %d\n", calls);
#endif
}

static void
show_stack_of(int pid)
{
  char number[12];
  sprintf(number, "%d", pid);
  sleep_ticks(5);
  if(fork() == 0)
    execv("/pstack", (char *[]){ "pstack", number, NULL });
  wait(NULL);
}

// The child says when it is about to block or to spin.
static void
watch_child(bool spins)
{
  int ends[2], ready[2];
  char byte;
  pipe(ends);
  pipe(ready);
  int pid = fork();
  if(pid == 0) {
    write(ready[1], "", 1);
    if(spins)
      __asm__ volatile("1: pause; jmp 1b");  // spins
    read(ends[0], &byte, 1);                 // blocks
  }
  read(ready[0], &byte, 1);
  show_stack_of(pid);
  kill(pid, SIGKILL);
}

static void
blocked(void)
{
  watch_child(false);
}

static void
spinning(void)
{
  watch_child(true);
}

static void
thread(void)
{
  show_stack_of(start_spinner());
}

static void
rewritten(void)
{
  int fd = open("/crash", O_WRONLY);
  lseek(fd, 0x1010, SEEK_SET);
  write(fd, "junk", 4);
  null();
}

static void
bad_buffers(void)
{
  char small[8];
  printf("%d", syscall(SYS_stack_text, KERNEL_TEXT, 100));
  printf(" %d", syscall(SYS_stack_text, bad_buffers, 100));
  printf(" %d", syscall(SYS_stack_text, small, -1));
  printf(" %d", syscall(SYS_task_stack_text, 1, KERNEL_TEXT, 100));
  printf(" %d", syscall(SYS_task_stack_text, -5, small, sizeof(small)));
  int length = syscall(SYS_stack_text, small, sizeof(small));
  printf(" %d '%s'\n", length > 8, small);
}

#define WAY(name)                                                                                  \
  {                                                                                                \
#name, name                                                                                    \
  }

static const struct {
  const char *name;
  void (*volatile run)(void);
} ways[] = {
  WAY(null),        WAY(in_library),   WAY(overflow),      WAY(giant),        WAY(wild),
  WAY(smash),       WAY(own_trace),    WAY(kernel_string), WAY(kernel_stack), WAY(kernel_jump),
  WAY(system_call), WAY(panic),        WAY(tick),          WAY(handler),      WAY(signal_steps),
  WAY(blocked),     WAY(nested_steps), WAY(spinning),      WAY(thread),       WAY(rewritten),
  WAY(bad_buffers),
};

int
main(int argc UNUSED, char *argv[])
{
  for(size_t i = 0; i < NELEM(ways); i++)
    if(strcmp(argv[1], ways[i].name) == 0)
      ways[i].run();  // main
  return 0;
}
