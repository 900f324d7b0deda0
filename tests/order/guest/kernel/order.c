// order.c: cases for the validator. None is fatal, so one boot runs them all, and each prints
// "case NAME" first so that the test can tell whose reports follow.
#include "helpers.h"

static struct spinlock a, b, c, d, gate, other_gate;
static struct sleeplock s, t;
static struct rwlock r, q;

// Each case gets classes of its own, as the line of the call is the class.
#define CASE(name)                                                                                 \
  cprintf("case " #name "\n");                                                                     \
  initlock(&a, "a"), initlock(&b, "b"), initlock(&c, "c"), initlock(&d, "d");                      \
  initlock(&gate, "gate"), initlock(&other_gate, "other gate");                                    \
  initsleeplock(&s, "s"), initsleeplock(&t, "t"), initrwlock(&r, "r"), initrwlock(&q, "q")

#define UNDER(take, give, lock, work) (take(lock), work, give(lock))
#define GATED(lock, work) UNDER(acquire, release, lock, work)
#define WRITE(lock) UNDER(acquirewrite, releasewrite, lock, (void)0)

static void
cycles(void)
{
  CASE(once);
  for(int i = 0; i < 3; i++)
    NEST_SPIN(&a, &b), NEST_SPIN(&b, &a);
  CASE(two_cycles);
  NEST_SPIN(&a, &b), NEST_SPIN(&b, &a), NEST_SPIN(&c, &d), NEST_SPIN(&d, &c);
  CASE(one_edge_closes_two);
  NEST_SPIN(&a, &b), NEST_SPIN(&b, &d), NEST_SPIN(&a, &c), NEST_SPIN(&c, &d), NEST_SPIN(&d, &a);
  CASE(nested_three);
  GATED(&a, NEST_SPIN(&b, &c)), NEST_SPIN(&c, &a);
  CASE(across_kinds);
  NEST_SLEEP(&s, &t);
  NEST(acquiresleep, releasesleep, &t, acquirewrite, releasewrite, &r);
  NEST(acquireread, releaseread, &r, acquiresleep, releasesleep, &s);
  CASE(held_by_try);
  assert(tryacquire(&a));
  acquire(&b), release(&b), release(&a), NEST_SPIN(&b, &a);
  CASE(try_then_wait);
  NEST_SPIN(&a, &b);
  acquire(&b);
  assert(tryacquire(&a));
  release(&a), release(&b);
  cprintf("case try_then_wait_closes\n");
  NEST_SPIN(&b, &a);
}

static void
gates(void)
{
  CASE(gated);
  GATED(&gate, NEST_SPIN(&a, &b)), GATED(&gate, NEST_SPIN(&b, &a));
  cprintf("case gate_left_out\n");
  NEST_SPIN(&a, &b);
  CASE(different_gates);
  GATED(&gate, NEST_SPIN(&a, &b)), GATED(&other_gate, NEST_SPIN(&b, &a));
  CASE(either_gate_against_both);
  GATED(&gate, NEST_SPIN(&a, &b)), GATED(&other_gate, NEST_SPIN(&a, &b));
  GATED(&gate, GATED(&other_gate, NEST_SPIN(&b, &a)));
  CASE(gate_on_two_edges_of_three);
  GATED(&gate, NEST_SPIN(&a, &b)), GATED(&gate, NEST_SPIN(&b, &c)), NEST_SPIN(&c, &a);
  CASE(sleep_lock_gate);
  UNDER(acquiresleep, releasesleep, &s, (NEST_SPIN(&a, &b), NEST_SPIN(&b, &a)));
  CASE(read_gate);
  UNDER(acquireread, releaseread, &r, (NEST_SPIN(&a, &b), NEST_SPIN(&b, &a)));
  CASE(read_and_write_gate);
  UNDER(acquireread, releaseread, &r, NEST_SPIN(&a, &b));
  UNDER(acquirewrite, releasewrite, &r, NEST_SPIN(&b, &a));
  CASE(gate_released_early);
  GATED(&gate, NEST_SPIN(&a, &b)), GATED(&gate, NEST_SPIN(&b, &a));
  acquire(&gate), acquire(&a), release(&gate), acquire(&b), release(&b), release(&a);
  CASE(sleep_gate_released_early);
  UNDER(acquiresleep, releasesleep, &s, (NEST_SPIN(&a, &b), NEST_SPIN(&b, &a)));
  acquiresleep(&s), acquire(&a), releasesleep(&s), acquire(&b), release(&b), release(&a);
}

static void
readers(void)
{
  CASE(readers_only);
  NEST_READ(&r, &q), NEST_READ(&q, &r);
  cprintf("case one_writer\n");
  WRITE(&r);
  cprintf("case both_writers\n");
  WRITE(&q);
  CASE(writers_under_one_gate);
  NEST_READ(&r, &q), NEST_READ(&q, &r);
  UNDER(acquiresleep, releasesleep, &s, (WRITE(&r), WRITE(&q)));
  CASE(read_twice);
  NEST_READ(&r, &r);
  cprintf("case read_twice_with_writer\n");
  WRITE(&r);
  CASE(read_against_sleep_lock);
  NEST(acquireread, releaseread, &r, acquiresleep, releasesleep, &s);
  NEST(acquiresleep, releasesleep, &s, acquireread, releaseread, &r);
  cprintf("case read_against_sleep_lock_with_writer\n");
  WRITE(&r);
}

// Between a and b, in whatever memory it is given.
static void
in_between(void *memory)
{
  initlock(memory, "between");
  NEST_SPIN(&a, memory), NEST_SPIN(memory, &b);
}

static void
on_own_stack(void *arg UNUSED)
{
  struct spinlock lock;
  in_between(&lock);
}

static void
forgetting(void)
{
  CASE(initialised_again);
  NEST_SPIN(&a, &b), initlock(&b, "new b"), NEST_SPIN(&b, &a);
  CASE(forgotten);
  NEST_SPIN(&a, &b), lock_forget(&b), NEST_SPIN(&b, &a);
  cprintf("case learnt_again\n");
  NEST_SPIN(&a, &b);
  CASE(forgotten_while_held);
  NEST_SPIN(&a, &b), GATED(&a, lock_forget(&a)), NEST_SPIN(&b, &a);
  CASE(moved);
  NEST_SPIN(&a, &b), c = b, lock_forget(&c), NEST_SPIN(&c, &a);

  // The classes still form a cycle in these.
  CASE(page_freed);
  char *page = kalloc();
  in_between(page + 2000), kfree(page), NEST_SPIN(&b, &a);
  CASE(object_freed);
  void *object = kmalloc(sizeof(struct spinlock)), *neighbour = kmalloc(sizeof(struct spinlock));
  in_between(object), kmfree(object), NEST_SPIN(&b, &a);
  CASE(neighbour_freed);
  object = kmalloc(sizeof(struct spinlock));
  in_between(object), kmfree(neighbour), NEST_SPIN(&b, &a);
  CASE(stack_freed);
  run_threads(1, on_own_stack), NEST_SPIN(&b, &a);
}

static volatile bool ticked;

static void
nest_in_handler(void *arg UNUSED)
{
  NEST_SPIN(&a, &b);
  ticked = true;
}

static void
migrate(void *arg UNUSED)
{
  for(int i = 0; i < 300; i++) {
    acquiresleep(&s);
    yield();
    NEST_SPIN(&a, &b), NEST_SPIN(&b, &a);
    releasesleep(&s);
    yield();
  }
}

static void
contexts(void)
{
  CASE(handler_has_no_gate);
  acquiresleep(&s);
  NEST_SPIN(&a, &b), NEST_SPIN(&b, &a);
  on_next_tick(nest_in_handler, NULL);
  while(!ticked)
    cpu_relax();
  releasesleep(&s);
  CASE(migrating);
  run_threads(6, migrate);
}

static void
classes(void)
{
  static struct spinlock parents[2], children[2];
  cprintf("case one_class\n");
  for(int i = 0; i < 2; i++) {
    initlock(&parents[i], "parent");
    initlock(&children[i], "child");
  }
  NEST_SPIN(&parents[0], &parents[1]);
  cprintf("case class_cycle\n");
  NEST_SPIN(&parents[0], &children[0]), NEST_SPIN(&children[1], &parents[1]);
  cprintf("case class_cycle_closed\n");
  NEST_SPIN(&children[0], &parents[0]);
}

static void
atomic(void)
{
  static struct semaphore semaphore;
  CASE(yield_under_lock);
  for(volatile int i = 0; i < 3; i++)
    GATED(&a, yield());  // yields
  CASE(semdown_under_lock);
  initsem(&semaphore, "units", 1);
  GATED(&a, semdown(&semaphore));
  CASE(semup_and_release_under_lock);
  acquiresleep(&s), acquire(&a), semup(&semaphore), releasesleep(&s), release(&a);
  CASE(read_under_pushcli);
  pushcli(), acquireread(&r), releaseread(&r), popcli();
}

static NOINLINE void
deep(int depth, struct spinlock *outer, struct spinlock *inner)
{
  if(depth > 0)
    deep(depth - 1, outer, inner);
  else
    NEST_SPIN(outer, inner);
}

static void
sizes(void)
{
  static struct spinlock many[300];
  CASE(deep_traces);
  deep(20, &a, &b), deep(20, &b, &a);

  cprintf("case long_cycle\n");
  for(size_t i = 0; i < NELEM(many); i++)
    initlock(&many[i], "link");
  for(size_t i = 0; i < NELEM(many); i++)
    deep(0, &many[i * 7 % NELEM(many)], &many[(i * 7 + 1) % NELEM(many)]);

  cprintf("case same_mistake\n");
  for(size_t i = 0; i < NELEM(many); i++)
    initlock(&many[i], "pair");
  for(size_t i = 0; i < NELEM(many); i++)
    deep(0, &many[i], &many[i ^ 1]);
}

SCENARIO(order_cases, "every case that the kernel survives")
{
  cycles(), gates(), readers(), forgetting(), contexts(), classes(), atomic();
}

SCENARIO(order_sizes, "deep traces, a long cycle, and one mistake made often")
{
  sizes();
}
