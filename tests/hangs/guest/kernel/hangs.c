// Hangs and near-hangs that the gallery does not show. Tests find the lines by their comments.
#include "kernel/arch/lapic.h"
#include "kernel/fs/pipe.h"
#include "kernel/scenario.h"

static struct spinlock lock;
static struct sleeplock shelf;
static struct semaphore left, right;
static bool flag;

static void
wait_for_flag(void *unused UNUSED)
{
  acquire(&lock);
  while(!flag)
    sleep(&flag, &lock);  // waits for the flag
  release(&lock);
}

static void
raise_flag(void *unused UNUSED)
{
  acquire(&lock);
  flag = true;
  wakeup(&flag);
  release(&lock);
}

static void
raise_flag_later(void *unused UNUSED)
{
  sleep_ticks(20);
  raise_flag(NULL);
}

static void
raise_flag_after_ticks(void *remaining)
{
  if(remaining)
    on_next_tick(raise_flag_after_ticks, (char *)remaining - 1);
  else
    raise_flag(NULL);
}

SCENARIO(timer_will_wake, "every task sleeps, but one is on the timer")
{
  initlock(&lock, "flag");
  kthread_create("raiser", raise_flag_later, NULL);
  wait_for_flag(NULL);
}

SCENARIO(callback_will_wake, "every task sleeps, but a timer callback is pending")
{
  initlock(&lock, "flag");
  raise_flag_after_ticks((void *)20);
  wait_for_flag(NULL);
}

SCENARIO(ticks_will_wake, "sleeps on ticks, as xv6 code does")
{
  acquire(&tickslock);
  for(uint32_t start = ticks; ticks - start < 10;)
    sleep(&ticks, &tickslock);
  release(&tickslock);
}

SCENARIO(crowd, "two hundred threads wait for a flag that nobody raises")
{
  initlock(&lock, "flag");
  for(int i = 0; i < 199; i++)
    kthread_create("waiter", wait_for_flag, NULL);
  wait_for_flag(NULL);
}

static void
right_then_left(void *unused UNUSED)
{
  semdown(&right);  // takes right
  raise_flag(NULL);
  semdown(&left);  // wants left
}

SCENARIO(semaphore_cycle, "two semaphores are used as locks, in opposite orders")
{
  initlock(&lock, "flag");
  initsem(&left, "left", 1);
  initsem(&right, "right", 1);
  semdown(&left);  // takes left
  kthread_create("other", right_then_left, NULL);
  wait_for_flag(NULL);
  semdown(&right);  // wants right
}

static void
want_shelf(void *unused UNUSED)
{
  acquiresleep(&shelf);  // wants the shelf
}

SCENARIO(asleep_holding, "a sleeper that nobody wakes holds a sleep lock")
{
  initlock(&lock, "flag");
  initsleeplock(&shelf, "shelf");
  acquiresleep(&shelf);  // takes the shelf
  kthread_create("queuer", want_shelf, NULL);
  wait_for_flag(NULL);
}

SCENARIO(slow_holder, "keeps interrupts off for a second and a half")
{
  pushcli();
  cprintf("holding\n");
  for(int ms = 0; ms < 1500; ms++)
    lapic_delay(1000);  // which cannot see a pause longer than a tick
  popcli();
}

SCENARIO(bare_lockup, "loops with interrupts off and no lock")
{
  pushcli();
  cprintf("looping\n");
  __asm__ volatile("1: pause; jmp 1b");  // bare loop
}

static char *volatile shared_page;
static volatile int stage;

// Keeps its CPU, so that the page stays in that CPU's TLB.
static void
write_twice(void *unused UNUSED)
{
  pushcli();
  shared_page[100] = 1;
  for(stage = 1; stage != 2;)
    cpu_relax();
  shared_page[100] = 2;  // stale write
  stage = 3;
  popcli();
}

static void
free_under_a_writer(void)
{
  shared_page = kalloc();
  pushcli();
  kthread_create("writer", write_twice, NULL);
  while(stage != 1)
    cpu_relax();
  kfree(shared_page);  // frees under a writer
  for(stage = 2; stage != 3;)
    cpu_relax();
  popcli();
}

SCENARIO(stale_write, "another cpu writes to a freed page, and the run ends")
{
  free_under_a_writer();
}

SCENARIO(stale_write_reused, "the same, and then the page is allocated again")
{
  free_under_a_writer();
  while(kalloc())
    ;
  cprintf("not noticed\n");
}

SCENARIO(late_freed_write, "writes to a freed page after other allocations")
{
  char *page = kalloc();
  kfree(page);  // frees early
  for(int i = 0; i < 20; i++)
    kfree(kalloc());
  *(volatile char *)page = 1;  // writes late
}

SCENARIO(wild_kfree, "frees a static variable")
{
  kfree(&flag);  // wild kfree
}

SCENARIO(double_kmfree, "frees a small object twice")
{
  void *kept = kmalloc(20), *object = kmalloc(20);
  kmfree(object);
  kmfree(object);  // second kmfree
  kmfree(kept);
}

static struct rwlock book;

static void
want_book(void *unused UNUSED)
{
  acquirewrite(&book);  // wants the book
  releasewrite(&book);
}

SCENARIO(busy_library, "holds locks while others wait, for as long as it is left to")
{
  initsleeplock(&shelf, "shelf");
  initrwlock(&book, "book");
  acquiresleep(&shelf);  // keeps the shelf
  acquireread(&book);    // reads the book
  kthread_create("queuer", want_shelf, NULL);
  kthread_create("author", want_book, NULL);
  sleep_ticks(UINT32_MAX);
}

static void
borrow(void *unused UNUSED)
{
  acquiresleep(&shelf);  // borrows
  sleep_ticks(5);
  releasesleep(&shelf);
}

SCENARIO(counted, "takes locks a known number of times")
{
  initlock(&lock, "counted");
  for(int i = 0; i < 1000; i++) {
    acquire(&lock);  // often
    release(&lock);
  }
  acquire(&lock);  // once
  release(&lock);

  initsleeplock(&shelf, "shelf");
  struct proc *other = kthread_create("borrower", borrow, NULL);
  borrow(NULL);
  kthread_join(other);
}

SCENARIO(odd_names, "takes locks whose names mean something to DOT, in both orders")
{
  static struct spinlock a, b, outer;
  initlock(&a, "a\\N\" -> x; }");
  initlock(&b, "<b>&amp;\\");
  initlock(&outer, "outer");
  acquire(&outer);
  acquire(&a);  // under outer
  release(&a);
  release(&outer);
  for(int i = 0; i < 2; i++) {
    acquire(i ? &a : &b);
    acquire(i ? &b : &a);  // inner
    release(&a);
    release(&b);
  }
}

static struct port {
  struct lock lock;
  bool busy;
} port;

static void
take_port(void)
{
  acquire(&lock);
  while(port.busy)
    sleep(&port, &lock);  // wants the port
  port.busy = true;
  lock_acquired(&port.lock, "port", HOLD_EXCLUSIVE);  // has the port
  release(&lock);
}

SCENARIO(homemade_twice, "takes a home-made lock that it holds")
{
  initlock(&lock, "flag");
  take_port();
  take_port();
}

static struct mailbox {
  struct spinlock lock;
  int letters;
} mailbox;

SCENARIO(sleeps_on_object, "sleeps on an object that starts with its lock")
{
  initlock(&mailbox.lock, "mailbox");
  acquire(&mailbox.lock);
  while(mailbox.letters == 0)
    sleep(&mailbox, &mailbox.lock);
}

// Puts a byte in a pipe on which some task sleeps, and forgets the wakeup.
SYSCALL(22, fill_quietly)
{
  for(;; yield()) {
    for_each_proc(p) {
      if(p->state == SLEEPING && p->wait_kind == WAIT_PIPE_READ) {
        ((struct pipe *)p->chan)->nwrite++;
        return 0;
      }
    }
  }
}

SYSCALL(23, hang_in_kernel)
{
  int how;
  argint(0, &how);
  initlock(&lock, "flag");
  initsem(&left, "left", 0);
  if(how == 'l') {
    initsleeplock(&shelf, "shelf");
    acquiresleep(&shelf);
  }
  if(how == 'f')
    wait_for_flag(NULL);
  semdown(&left);
  return 0;
}
