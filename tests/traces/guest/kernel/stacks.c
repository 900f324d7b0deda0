// Stacks of particular shapes. Tests find the lines by their comments.
#include "intercept.h"
#include "kernel/debug/report.h"
#include "kernel/debug/trace/registers.h"
#include "kernel/debug/trace/trace.h"
#include "kernel/debug/trace/trampoline.h"

static volatile int zero;
static struct spinlock spin;
static struct sleeplock slow, never_set_up;

NOINLINE void
show_arguments(int count, const char *text, struct spinlock *a, struct sleeplock *b,
               struct sleeplock *c, struct spinlock *wild, struct proc *task)
{
  panic("%d %p %p %p %p %p %p", count, text, a, b, c, wild, task);  // shows arguments
}

SCENARIO(arguments, "panics in a function with many kinds of argument")
{
  initlock(&spin, "quick");
  initsleeplock(&slow, "slow");
  show_arguments(-3, "two\nlines", &spin, &slow, &never_set_up, (void *)8, myproc());  // passes
}

NOINLINE int
descend(int depth)
{
  if(depth == 0)
    backtrace();  // bottom
  else
    descend(depth - 1);  // descends
  return zero;
}

SCENARIO(recursion, "a shallow recursion and a deep one")
{
  descend(4);    // shallow
  descend(200);  // deep
}

NOINLINE int
wander(int depth)
{
  if(depth == 0)
    backtrace();
  else if(__builtin_parity(depth))  // the Thue-Morse sequence has nothing three times in a row
    zero += wander(depth - 1);
  else
    zero -= wander(depth - 1);
  return zero;
}

SCENARIO(irregular, "a recursion with no pattern")
{
  wander(200);  // wanders
}

static void
trace_in_handler(void *unused UNUSED)
{
  backtrace();  // in the handler
}

static void
print_if_in_trampoline(struct trapframe *tf)
{
  struct dwarf_regs regs = registers_at_trap(tf);
  if(!image_has_code_at(kernel_image(), tf->eip))
    trace_stack(&(struct trace_output){ .text = &console_unlocked }, NULL, &regs, TRACE_EXACT);
}

NOINLINE void
step_through(void (*function)(void (*)(void *)), void (*argument)(void *))
{
  pushcli();
  intercept(T_DEBUG, print_if_in_trampoline);
  __builtin_ia32_writeeflags_u32(readeflags() | FL_TF);
  function(argument);  // steps through
  __builtin_ia32_writeeflags_u32(readeflags() & ~FL_TF);
  intercept_end();
  popcli();
}

#ifndef __clang__
SCENARIO(nested, "stops at each instruction of a nested function's trampoline")
{
  int calls = 0;
  // clang-format off
  void count(void (*unused)(void *) UNUSED) { calls++; }  // nested function
  // clang-format on
  step_through(count, NULL);  // passes count
  cprintf("calls %d\n", calls);
}
#endif

// push %ebx; mov 8(%esp),%ebx; call *%ebx; pop %ebx; ret
static const uint8_t thunk[] = { 0x53, 0x8b, 0x5c, 0x24, 0x08, 0xff, 0xd3, 0x5b, 0xc3 };

static void
thunk_rule(uint32_t offset, struct unwind_rule *rule)
{
  if(offset >= 1 && offset <= 7) {
    rule->cfa_operand = 8;
    rule->how[DW_EBX] = UNWIND_AT_OFFSET;
    rule->operand[DW_EBX] = -8;
  }
}

static void
nothing(void *unused UNUSED)
{
}

SCENARIO(generated, "stops at each instruction of generated code, and traces through it")
{
  void (*code)(void (*)(void *)) = memcpy(kalloc(), thunk, sizeof(thunk));
  assert(generated_code_add("thunk", code, sizeof(thunk), thunk_rule));
  step_through(code, nothing);  // passes thunk
  code(trace_in_handler);       // calls thunk
  generated_code_remove(code);
  code(trace_in_handler);  // calls it unregistered
  zero = 0;
}

// Fills the stack below the caller with the return addresses of calls that have ended.
NOINLINE int
litter(int depth)
{
  return depth > 0 ? litter(depth - 1) + zero : zero;
}

NOINLINE void
spoil(int how)
{
  volatile uint32_t *frame = __builtin_frame_address(0);
  // A function's very first byte may follow a call, if the one before it ends in a panic.
  if(how & 1)
    frame[1] = how & 4 ? (uintptr_t)litter + 1 : 0xdeadbeef;  // the return address
  if(how & 2)
    frame[0] = 0x41414141;  // the saved %ebp
  panic("spoilt");          // spoils
}

NOINLINE void
littered(int how)
{
  char untouched[200];
  __asm__ volatile("" : : "r"(untouched));
  spoil(how);  // calls spoil
  zero = 0;
}

NOINLINE void
above_litter(int how)
{
  litter(30);
  littered(how);  // calls littered
  zero = 0;
}

// The hlt leaves a dead trap frame that ends exactly where above_litter's frame does.
#define SPOIL(name, how)                                                                           \
  SCENARIO(name, "spoils a frame")                                                                 \
  {                                                                                                \
    __asm__ volatile("hlt");                                                                       \
    above_litter(how);                                                                             \
  }
SPOIL(spoil_return, 1)
SPOIL(spoil_ebp, 2)
SPOIL(spoil_both, 3)
SPOIL(return_into_code, 5)

SCENARIO(call_into_data, "calls a pointer to memory that holds no code")
{
  static uint8_t data[] = { 0x90, 0x31, 0xdb, 0x0f, 0x0b };  // nop; xor %ebx,%ebx; ud2
  void (*volatile function)(void) = (void *)data;
  function();  // calls data
  zero = 0;
}

SCENARIO(under_the_stack, "touches the guard while %esp is still in the stack")
{
  volatile char here[4];
  here[zero - KSTACKSIZE] = 1;  // negative index
  zero = here[0];
}

SCENARIO(over_the_stack, "runs off the top of the stack")
{
  volatile char here[4];
  here[zero + PGSIZE] = 1;
  zero = here[0];
}

SCENARIO(huge_array, "makes a variable-length array of a megabyte")
{
  char array[zero + (1 << 20)];  // huge array
  memset(array, 0, 16);
  zero = array[zero];
}

static void
print_site(void)
{
  trace_callers(&(struct trace_output){ .text = &console_unlocked }, spin.pcs);
}

NOINLINE void
take_at(int depth)
{
  if(depth > 0)
    take_at(depth - 1);  // goes deeper
  else
    acquire(&spin);  // takes
  zero = 0;
}

SCENARIO(lock_sites, "prints what a lock recorded, from a shallow stack and a deep one")
{
  initlock(&spin, "quick");
  for(int i = 0; i < 3; i++) {
    take_at(i < 2 ? 1 : 20);  // calls take_at
    print_site();
    release(&spin);
  }
}

static void
spin_for_ever(void *unused UNUSED)
{
  __asm__ volatile("1: pause; jmp 1b");  // spins
}

SYSCALL(30, start_spinner)
{
  return kthread_create("spinner", spin_for_ever, NULL)->pid;
}

SYSCALL(31, kernel_trace)
{
  backtrace();  // traces a system call
  return 0;
}

SYSCALL(32, kernel_panic)
{
  panic("asked to");  // panics in a system call
}

SYSCALL(33, trace_next_tick)
{
  on_next_tick(trace_in_handler, NULL);
  return 0;
}

static void
break_in(struct trapframe *tf UNUSED)
{
  hint("here");
}

SCENARIO(interrupted_output, "the debugger speaks after every instruction of a console write")
{
  pushcli();
  intercept(T_DEBUG, break_in);
  __builtin_ia32_writeeflags_u32(readeflags() | FL_TF);
  console_unlocked.write(&console_unlocked, "ab\n", 3);
  __builtin_ia32_writeeflags_u32(readeflags() & ~FL_TF);
  intercept_end();
  popcli();
}
