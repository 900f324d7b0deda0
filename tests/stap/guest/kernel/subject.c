// subject.c: kernel code for probes to watch, behind system calls that user/subject.c makes.
#include "kernel/mm/layout.h"
#include "kernel/scenario.h"

// Stays a real call with its real arguments, whatever the compiler knows of it.
#define KEPT __attribute__((noinline, used))
#define OPAQUE(value) __asm__ volatile("" : "+r"(value))

struct shape {
  char name[8];
  int grid[2][3];
  signed small : 3;
  unsigned wide : 11;
  union {
    short half;
    const struct shape *next;
  };
};

struct pair {
  int a, b, c;
};

int subject_level = -7;

static int
argument(void)
{
  int n = 0;
  argint(0, &n);
  return n;
}

KEPT int
subject_leaf(int n)
{
  OPAQUE(n);
  return n;
}

KEPT __attribute__((patchable_function_entry(0, 0))) int
unpadded_leaf(int n)
{
  OPAQUE(n);
  return n;
}

KEPT long long
subject_shapes(char c, unsigned short u, long long wide, const struct shape *s)
{
  OPAQUE(s);
  return c + u + wide;
}

KEPT struct pair
subject_pair(int n)
{
  return (struct pair){ n, n + 1, subject_leaf(n + 2) };
}

// A compiler may pass these arguments in registers.
static NOINLINE int
subject_static(int a, int b, int c)
{
  return a * 100 + b * 10 + c;
}

KEPT int
subject_recursive(int n)
{
  if(n == 0)
    return 0;
  int below = subject_recursive(n - 1);
  OPAQUE(below);
  return below + n;
}

KEPT void
subject_inner(struct spinlock *lk)
{
  acquire(lk);  // inner takes
}

KEPT void
subject_outer(struct spinlock *lk)
{
  subject_inner(lk);  // outer calls
}

SYSCALL(30, hammer)
{
  for(int n = argument(); n > 0; n--)
    subject_leaf(n);
  return 0;
}

SYSCALL(36, leaf_address)
{
  return (int)(uintptr_t)subject_leaf;
}

SYSCALL(31, shapes)
{
  static const struct shape last = { .name = "last", .half = -2 };
  static const struct shape first = {
    "first", { { 1, 2, 3 }, { 4, 5, 6 } }, -3, 1500, .next = &last
  };
  const struct shape *shape = &first;
  OPAQUE(shape);
  int one = argument();
  struct pair p = subject_pair(one);
  return subject_shapes(-5 * one, 65535 * one, (long long)one << 40, shape) ==
             (1LL << 40) + 65530 &&
         p.a + p.b + p.c == 6 && subject_static(one, one + 1, one + 2) == 123 &&
         subject_recursive(60 * one) == 1830;
}

SYSCALL(32, relock)
{
  static struct spinlock lk;
  initlock(&lk, "twice");
  subject_outer(&lk);  // first time
  subject_outer(&lk);  // second time
  return 0;
}

SYSCALL(33, code_sum)
{
  uint32_t sum = 0;
  for(const char *byte = kernel_begin; byte < text_end; byte++)
    sum = sum * 33 + *byte;
  return (int)(sum >> 1);
}

static NOINLINE int
cost_of(int (*function)(int))
{
  OPAQUE(function);
  uint64_t start = rdtsc();
  for(int n = 0; n < 100; n++)
    function(n);
  return (int)(rdtsc() - start);
}

// What subject_leaf costs beyond its twin that has no pad. Each is the least of 20 batches.
SYSCALL(34, overhead)
{
  int with = INT32_MAX, without = INT32_MAX;
  for(int batch = 0; batch < 20; batch++) {
    int padded = cost_of(subject_leaf), plain = cost_of(unpadded_leaf);
    with = MIN(with, padded);
    without = MIN(without, plain);
  }
  return (with - without) / 100;
}

static struct sleeplock gate;

static void
subject_waiter(UNUSED void *unused)
{
  acquiresleep(&gate);  // waits here
  releasesleep(&gate);
}

SYSCALL(35, contend)
{
  initsleeplock(&gate, "gate");
  acquiresleep(&gate);
  struct proc *waiter = kthread_create("waiter", subject_waiter, NULL);
  while(__atomic_load_n(&waiter->state, __ATOMIC_RELAXED) != SLEEPING)
    yield();
  releasesleep(&gate);
  kthread_join(waiter);
  return 0;
}

// It has a body of its own, which the call below does not use.
static inline __attribute__((always_inline, used)) int
subject_inlined(void)
{
  return (int)rdtsc();
}

KEPT int
subject_inliner(void)
{
  return subject_inlined() + 1;
}
