// misuse.c: each wrong use of a lock, and the walk of frame pointers.
#include "helpers.h"
#include "kernel/mm/layout.h"

static struct spinlock spin, never_initialised;
static struct sleeplock sleepy;
static struct rwlock rw;

static void
set_up(void)
{
  initlock(&spin, "spin");
  initsleeplock(&sleepy, "sleepy");
  initrwlock(&rw, "rw");
}

static void
keep_spinlock(void *arg UNUSED)
{
  acquire(&spin);  // the other CPU's
  for(;;)
    cpu_relax();
}

SCENARIO(release_theirs, "releases another CPU's spinlock")
{
  set_up();
  kthread_create("keeper", keep_spinlock, NULL);
  while(!__atomic_load_n(&spin.pcs[1], __ATOMIC_SEQ_CST))
    yield();
  release(&spin);  // not ours
}

static void
release_sleepy(void *arg UNUSED)
{
  releasesleep(&sleepy);  // not this task's
}

SCENARIO(release_their_sleep_lock, "releases another task's sleep lock")
{
  set_up();
  acquiresleep(&sleepy);  // the other task's
  run_threads(1, release_sleepy);
}

SCENARIO(wrong_mode, "a reader releases as a writer")
{
  set_up();
  acquireread(&rw);   // as a reader
  releasewrite(&rw);  // as a writer
}

SCENARIO(sleep_unlocked, "sleeps without the lock")
{
  set_up();
  sleep(&spin, &spin);  // without it
}

SCENARIO(zeroed_lock, "takes a lock that is all zeros")
{
  acquire(&never_initialised);  // zeros
}

SCENARIO(garbage_lock, "takes a sleep lock that is all garbage")
{
  acquiresleep(memset(kalloc(), 0x55, PGSIZE));  // garbage
}

SCENARIO(init_held, "initialises a lock that is held")
{
  set_up();
  acquire(&spin);           // before init
  initlock(&spin, "spin");  // inits
}

SCENARIO(kfree_held, "frees a page with a held lock")
{
  char *page = kalloc();
  struct spinlock *lock = (struct spinlock *)(page + 1000);
  initlock(lock, "in page");
  acquire(lock);  // before kfree
  kfree(page);    // frees the page
}

static void
free_object(void *object)
{
  kmfree(object);  // frees the object
}

SCENARIO(kmfree_held, "frees an object whose lock another task reads")
{
  struct rwlock *lock = kmalloc(sizeof(*lock));
  initrwlock(lock, "in object");
  acquireread(lock);  // before kmfree
  kthread_join(kthread_create("freer", free_object, lock));
}

SCENARIO(popcli_under_lock, "undoes acquire's pushcli")
{
  set_up();
  acquire(&spin);  // before popcli
  popcli();        // pops
}

static void
push_and_return(void *arg UNUSED)
{
  pushcli();  // never popped
}

SCENARIO(exit_pushed, "a thread ends with a pushcli open")
{
  run_threads(1, push_and_return);
}

SCENARIO(raw_sti, "an interrupt comes under a spinlock")
{
  set_up();
  acquire(&spin);                     // before the interrupt
  __asm__ volatile("sti; hlt; nop");  // is interrupted
}

static void
lock_and_return(void *arg UNUSED)
{
  acquire(&spin);  // kept
}

SCENARIO(exit_locked, "a thread ends with a spinlock")
{
  set_up();
  run_threads(1, lock_and_return);
}

SCENARIO(handler_locked, "a handler returns with a spinlock")
{
  set_up();
  on_next_tick(lock_and_return, NULL);
  sleep_ticks(1000);
}

SYSCALL(40, keeplock)
{
  set_up();
  acquiresleep(&sleepy);  // kept by a system call
  return 0;
}

static int
walk(void *frame)
{
  uint32_t pcs[NCALLERS];
  memset(pcs, 0x55, sizeof(pcs));
  getcallerpcs(frame, pcs);
  int count = 0;
  while(count < NCALLERS && pcs[count])
    count++;
  for(int i = count; i < NCALLERS; i++)
    assert(pcs[i] == 0);
  return count;
}

// Take a lock while this function's saved %ebp is `value`. The record must have this function and
// its caller, and end there if it relies on that word.
static NOINLINE bool
lock_when_smashed(uint32_t value)
{
  volatile uint32_t *saved = __builtin_frame_address(0);
  uint32_t right = *saved;
  *saved = value == 1 ? (uint32_t)saved : value;
  acquire(&spin);
  *saved = right;
  int count = 0;
  for(int i = 0; i < NCALLERS; i++)
    count += spin.pcs[i] != 0;
  release(&spin);
  return FRAME_POINTERS ? count == 2 : count >= 2;
}

SCENARIO(wild_frames, "walks chains of frames that are smashed")
{
  static const uint32_t wild[] = { 0,          4,       KERNBASE - 4, 0xe0000000,
                                   KSTACKBASE, DEVBASE, 0xfffffffc,   0xffffffff };
  static struct frame chain[12];
  set_up();
  for(size_t i = 0; i < NELEM(wild); i++) {
    chain[0] = (struct frame){ (struct frame *)wild[i], 0x80100000 };
    assert(walk((void *)wild[i]) == 0 && walk(chain) == 1);
    assert(lock_when_smashed(wild[i]));
  }
  chain[0].caller = chain;
  assert(walk(chain) == 1 && lock_when_smashed(1));
  assert(lock_when_smashed((uint32_t)myproc()->kstack + KSTACKSIZE - 4));
  for(size_t i = 0; i < NELEM(chain); i++)
    chain[i] = (struct frame){ &chain[i + 1], 0x80100000 };
  assert(walk(chain) == (FRAME_POINTERS ? NCALLERS : 1));  // no unwind rule covers these
}
