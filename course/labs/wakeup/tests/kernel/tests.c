// tests.c: the tests of the lab "wakeup". The grader uses its own copy.
#include "check.h"
#include "waiting.h"

static struct sem sem;

static void
down(UNUSED void *unused)
{
  sem_down(&sem);
}

SCENARIO(sem_handoff, "one thread waits, and another lets it go")
{
  sem_init(&sem, 0);
  struct proc *waiter = kthread_create("waiter", down, NULL);
  sem_up(&sem);
  kthread_join(waiter);
}

SCENARIO(sem_counting, "each sem_up lets one sleeper go")
{
  sem_init(&sem, 2);
  sem_down(&sem);
  sem_down(&sem);
  struct proc *a = kthread_create("a", down, NULL), *b = kthread_create("b", down, NULL);
  check(falls_asleep(a) && falls_asleep(b), "with the count at 0, sem_down must sleep");
  sem_up(&sem);
  int asleep = falls_asleep(a) + falls_asleep(b);
  check(asleep == 1, "after one sem_up, %d threads got past sem_down", 2 - asleep);
  sem_up(&sem);
  kthread_join(a);
  kthread_join(b);
}

static void
use_alone(UNUSED void *unused)
{
  static int inside;
  sem_down(&sem);
  check(__atomic_add_fetch(&inside, 1, __ATOMIC_RELAXED) == 1,
        "the count was 1, and 2 threads got past sem_down");
  sched_point();
  __atomic_sub_fetch(&inside, 1, __ATOMIC_RELAXED);
  sem_up(&sem);
}

SCENARIO(sem_crowd, "three threads use a semaphore as a lock")
{
  sem_init(&sem, 1);
  run_threads("user", 3, use_alone);
}

enum { ITEMS = 3 * SLOTS };

static volatile int produced;

static void
produce(UNUSED void *unused)
{
  for(int item = 1; item <= ITEMS; item++) {
    buffer_put(item);
    produced = item;
  }
}

static void
get_one(UNUSED void *unused)
{
  check(buffer_get() == -1, "buffer_get did not give the item that it waited for");
}

SCENARIO(buffer_order, "the buffer keeps order, and waits when it is full or empty")
{
  buffer_init();
  struct proc *producer = kthread_create("producer", produce, NULL);
  check(falls_asleep(producer), "buffer_put must sleep when the buffer is full");
  check(produced == SLOTS, "the buffer took %d items, not %d", produced, SLOTS);
  for(int item = 1; item <= ITEMS; item++) {
    int got = buffer_get();
    check(got == item, "buffer_get gave %d, not %d", got, item);
  }
  kthread_join(producer);

  struct proc *consumer = kthread_create("consumer", get_one, NULL);
  check(falls_asleep(consumer), "buffer_get must sleep when the buffer is empty");
  buffer_put(-1);
  kthread_join(consumer);
}

static int sums[2];

// Threads 0 and 1 consume, and 2 and 3 produce. Each item is a different hexadecimal digit's place.
static void
trade(void *number)
{
  int who = (int)number;
  for(int i = 0; i < 2; i++) {
    if(who < 2)
      sums[who] += buffer_get();
    else
      buffer_put(1 << 4 * (2 * (who - 2) + i));
  }
}

SCENARIO(buffer_crowd, "two producers and two consumers")
{
  buffer_init();
  run_threads("trader", 4, trade);
  check(sums[0] + sums[1] == 0x1111, "an item was lost or came out twice: the counts are %04x",
        sums[0] + sums[1]);
}
