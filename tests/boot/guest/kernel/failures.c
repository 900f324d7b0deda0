// Every way for the panic path to be entered. Tests find the lines by their comments.
#include "kernel/scenario.h"

struct account {
  int number, owner, balance;
};

static struct account *volatile no_account;
static volatile int zero;
static struct spinlock lock;

static NOINLINE NORETURN void
give_up(int code)
{
  panic("gave up with code %d", code);  // panic
}

// The call is this function's last instruction, so its return address lies outside it.
static NOINLINE void
last_call(void)
{
  give_up(zero + 7);  // last call
}

SCENARIO(panic, "panics two calls deep")
{
  last_call();  // panic's caller
}

SCENARIO(assertion, "fails an assertion")
{
  assert(zero == 1);  // assertion
}

static NOINLINE void
clear_balance(void)
{
  no_account->balance = 0;  // null write
}

SCENARIO(null_write, "writes through NULL")
{
  clear_balance();  // null write's caller
  zero = 0;
}

SCENARIO(null_read, "reads through NULL")
{
  zero = no_account->number;  // null read
}

SCENARIO(text_write, "writes to the kernel's code")
{
  *(volatile char *)clear_balance = 0;  // text write
}

SCENARIO(divide, "divides by zero")
{
  zero = 1000 / zero;  // divide
}

SCENARIO(bad_opcode, "runs an undefined instruction")
{
  __asm__ volatile("ud2");  // bad opcode
}

SCENARIO(console_held, "panics with the console lock held")
{
  acquire(&console_lock);
  panic("holding the console");  // console held
}

SCENARIO(fault_in_cprintf, "faults while printing")
{
  cprintf("half a line %s\n", (char *)no_account + 4);  // bad string
}

static void
failing_handler(void *unused UNUSED)
{
  panic("in a handler");  // handler
}

static NOINLINE void
wait_for_tick(void)
{
  pushcli();
  on_next_tick(failing_handler, NULL);
  mycpu()->ncli--;
  __asm__ volatile("sti; 1: pause; jmp 1b");  // interrupted
}

SCENARIO(in_interrupt, "panics in the timer interrupt")
{
  wait_for_tick();  // interrupted's caller
  zero = 0;
}

SCENARIO(fault_in_report, "gives panic a string that it cannot read")
{
  panic("the name is %s", (char *)no_account + 16);  // bad panic
}

static int ready;

static void
panic_together(void *unused UNUSED)
{
  pushcli();
  __atomic_add_fetch(&ready, 1, __ATOMIC_SEQ_CST);
  while(__atomic_load_n(&ready, __ATOMIC_SEQ_CST) < 2)
    cpu_relax();
  panic("together");  // together
}

SCENARIO(two_panics, "panics on two cpus at once")
{
  kthread_create("twin", panic_together, NULL);
  panic_together(NULL);
}

static void
hold_and_spin(void *unused UNUSED)
{
  acquire(&lock);                                                   // bystander takes
  __asm__ volatile("movl $1, %0; 1: pause; jmp 1b" : "=m"(ready));  // bystander spins
}

SCENARIO(bystander, "panics while another cpu holds a lock with interrupts off")
{
  initlock(&lock, "bystander's");
  kthread_create("bystander", hold_and_spin, NULL);
  while(!__atomic_load_n(&ready, __ATOMIC_SEQ_CST))
    cpu_relax();
  panic("with a bystander");
}

static void
chatter(void *unused UNUSED)
{
  for(;; __atomic_store_n(&ready, 1, __ATOMIC_SEQ_CST))
    cprintf("chatter chatter chatter\n");
}

SCENARIO(noisy, "panics while other cpus print")
{
  for(int i = 1; i < ncpu; i++)
    kthread_create("chatter", chatter, NULL);
  while(!__atomic_load_n(&ready, __ATOMIC_SEQ_CST))
    cpu_relax();
  panic("amid noise");
}

SCENARIO(endless, "never ends")
{
  __asm__ volatile("1: pause; jmp 1b");  // endless
}

static void
trace_often(void *unused UNUSED)
{
  for(int i = 0; i < 25; i++)
    backtrace();  // traces
}

SCENARIO(many_traces, "prints traces from four threads at once, and goes on")
{
  struct proc *threads[4];
  for(int i = 0; i < 4; i++)
    threads[i] = kthread_create("tracer", trace_often, NULL);
  for(int i = 0; i < 4; i++)
    kthread_join(threads[i]);
}
