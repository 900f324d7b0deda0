// use_after_free.c: the lock guards the pointer to a cached entry, but not the entry's life. A
// reader that is delayed after the lookup finds that the cleaner has freed what it looked up.
// Run `clew explore use_after_free`.
#include "kernel/scenario.h"

struct entry {
  int references;  // guarded by lock
  int value;
};

static struct spinlock lock;
static struct entry *cached;

static void
put(struct entry *entry)
{
  acquire(&lock);
  bool last = --entry->references == 0;
  release(&lock);
  if(last)
    kmfree(entry);  // the free
}

static void
cleaner(void *arg UNUSED)
{
  sleep_ticks(3);
  acquire(&lock);
  struct entry *entry = cached;
  cached = NULL;
  release(&lock);
  put(entry);
}

static struct proc *
fill_cache(void)
{
  initlock(&lock, "cache");
  cached = kmalloc(sizeof(*cached));
  *cached = (struct entry){ .references = 1, .value = 42 };
  return kthread_create("cleaner", cleaner, NULL);
}

SCENARIO(use_after_free, "an entry is used after the lock that found it is released")
{
  struct proc *thread = fill_cache();
  acquire(&lock);
  struct entry *entry = cached;
  release(&lock);
  if(entry)
    cprintf("found %d\n", entry->value);  // the use
  kthread_join(thread);
}

SCENARIO(use_after_free_fixed, "the reader takes a reference under the lock")
{
  struct proc *thread = fill_cache();
  acquire(&lock);
  struct entry *entry = cached;
  if(entry)
    entry->references++;
  release(&lock);
  if(entry) {
    cprintf("found %d\n", entry->value);
    put(entry);
  }
  kthread_join(thread);
}
