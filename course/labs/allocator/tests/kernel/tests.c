// tests.c: the tests of the lab "allocator". The grader uses its own copy.
// They count and do not time, so a slow or busy machine gives the same marks.
#include "check.h"
#include "kernel/debug/order/observe.h"

// Threads cannot choose a CPU, so there is one for each, and whichever is on the right one works.
static bool (*step)(void);
static volatile int chosen_cpu;

static void
work_if_chosen(UNUSED void *unused)
{
  while(chosen_cpu >= 0) {
    pushcli();
    if(cpuid() == chosen_cpu && !step())
      chosen_cpu = -1;
    popcli();
    cpu_relax();
  }
}

// Call fn on one CPU, with interrupts off, until it returns false.
static void
repeat_on_cpu(int id, bool (*fn)(void))
{
  step = fn;
  chosen_cpu = id;
  run_threads("worker", ncpu, work_if_chosen);
}

enum { ROUNDS = 200, BATCH = 8, MAX_LOCKS = 64 };

static struct use {
  const struct lock *lock;
  int by_cpu[NCPU];
} uses[MAX_LOCKS];
static bool counting[NCPU];

static void
count_use(enum lock_event event, const void *lock, UNUSED enum hold_mode mode)
{
  if(event != LOCK_ACQUIRED || !counting[cpuid()])
    return;
  struct use *use = uses;
  while(use < uses + MAX_LOCKS - 1 && use->lock && use->lock != lock)
    use++;
  use->lock = lock;
  use->by_cpu[cpuid()]++;
}

static bool
allocate_and_free(void)
{
  static int rounds[NCPU];
  void *pages[BATCH];
  counting[cpuid()] = true;
  for(int i = 0; i < BATCH; i++)
    check((pages[i] = kalloc()), "kalloc failed on cpu %d", cpuid());
  for(int i = 0; i < BATCH; i++)
    kfree(pages[i]);
  counting[cpuid()] = false;
  return ++rounds[cpuid()] < ROUNDS;
}

SCENARIO(alloc_sharing, "CPUs that allocate and free seldom want the same lock")
{
  check(ncpu > 1, "this test needs two CPUs or more");
  lock_observe(count_use);
  for(int id = 0; id < ncpu; id++)
    repeat_on_cpu(id, allocate_and_free);
  lock_unobserve(count_use);

  int calls = ncpu * ROUNDS * BATCH * 2, foreign = 0;
  for(struct use *use = uses; use < uses + MAX_LOCKS && use->lock; use++) {
    int most = 0;
    for(int id = 0; id < ncpu; id++) {
      foreign += use->by_cpu[id];
      most = MAX(most, use->by_cpu[id]);
    }
    foreign -= most;
  }
  cprintf("%d calls took a lock that is mostly another CPU's %d times\n", calls, foreign);
  check(foreign <= calls / 20, "the CPUs share a lock: %d times is over the limit of %d", foreign,
        calls / 20);
}

static void **hoard;  // each page starts with a pointer to the next

static bool
hoard_one(void)
{
  void **page = kalloc();
  if(!page) {
    check(kalloc_free_pages() == 0, "kalloc failed on cpu %d while %u pages are free", cpuid(),
          kalloc_free_pages());
    return false;
  }
  *page = hoard;
  hoard = page;
  return true;
}

static bool
free_one(void)
{
  void **page = hoard;
  hoard = *page;
  kfree(page);
  return hoard;
}

static uint32_t before;  // the free pages after each turn

// Making a thread needs memory too, and would fail in the wrong place, so one job does every turn.
static bool
take_turns(void)
{
  static int turn;
  static bool freeing;
  if(!freeing) {
    freeing = !hoard_one();
    return true;
  }
  if((freeing = free_one()))
    return true;
  check(turn == 0 || kalloc_free_pages() == before, "%u pages were free, and now %u are", before,
        kalloc_free_pages());
  before = kalloc_free_pages();
  if(++turn > ncpu)
    return false;
  __atomic_store_n(&chosen_cpu, turn % ncpu, __ATOMIC_RELEASE);
  return true;
}

SCENARIO(alloc_stealing, "each CPU in turn can allocate all of memory")
{
  repeat_on_cpu(0, take_turns);
  check(before > kalloc_total_pages() / 2 && before <= kalloc_total_pages(),
        "freelist_length() is %u, and the machine has %u pages", before, kalloc_total_pages());
}

static void
mark_pages(void *mark)
{
  void **pages[2];
  for(size_t i = 0; i < NELEM(pages); i++) {
    check((pages[i] = kalloc()), "kalloc failed");
    *pages[i] = mark;
  }
  for(size_t i = 0; i < NELEM(pages); i++) {
    check(*pages[i] == mark, "two threads were given the same page");
    kfree(pages[i]);
  }
}

SCENARIO(alloc_crowd, "three threads allocate and free at once")
{
  run_threads("user", 3, mark_pages);
}
