// Scenarios that check the boot, threads and memory from inside.
#include "kernel/scenario.h"

static struct spinlock lock;
static int counter;

SCENARIO(hello, "prints a line")
{
  cprintf("hello from %s\n", myproc()->name);
}

static void
count(void *unused UNUSED)
{
  for(int i = 0; i < 20000; i++) {
    acquire(&lock);
    counter++;
    release(&lock);
  }
}

SCENARIO(mutual_exclusion, "four threads count under one lock")
{
  struct proc *threads[4];
  initlock(&lock, "counter");
  for(int i = 0; i < 4; i++)
    threads[i] = kthread_create("counter", count, NULL);
  for(int i = 0; i < 4; i++)
    kthread_join(threads[i]);
  cprintf("counted %d\n", counter);
}

static int arrived;

// Nobody can leave until there is a thread on every CPU.
static void
meet(void *unused UNUSED)
{
  pushcli();
  __atomic_or_fetch(&arrived, 1 << cpuid(), __ATOMIC_SEQ_CST);
  while(__atomic_load_n(&arrived, __ATOMIC_SEQ_CST) != (1 << ncpu) - 1)
    cpu_relax();
  popcli();
}

SCENARIO(every_cpu, "runs a thread on every cpu at once")
{
  struct proc *threads[NCPU] = { 0 };
  int n = ncpu;
  for(int i = 0; i < n; i++)
    threads[i] = kthread_create("meet", meet, NULL);
  for(int i = 0; i < n; i++)
    kthread_join(threads[i]);
  cprintf("met on cpus %#x\n", arrived);
}

static volatile bool flag;

static void
set_flag(void *unused UNUSED)
{
  flag = true;
}

SCENARIO(preemption, "a thread that never yields lets another run")
{
  struct proc *setter = kthread_create("setter", set_flag, NULL);
  while(!flag)
    cpu_relax();
  kthread_join(setter);
  cprintf("preempted\n");
}

static void
take_turns(void *parity)
{
  acquire(&lock);
  for(int i = 0; i < 1000; i++) {
    while(counter % 2 != (int)parity)
      sleep(&counter, &lock);
    counter++;
    wakeup(&counter);
  }
  release(&lock);
}

SCENARIO(turns, "two threads take turns by sleep and wakeup")
{
  initlock(&lock, "turn");
  struct proc *other = kthread_create("odd", take_turns, (void *)1);
  take_turns((void *)0);
  kthread_join(other);
  cprintf("%d turns\n", counter);
}

SCENARIO(many_threads, "makes more threads than there are stack slots, and leaks nothing")
{
  uint32_t before = kalloc_free_pages();
  for(int round = 0; round < 30; round++) {
    struct proc *threads[100];
    for(int i = 0; i < 100; i++)
      threads[i] = kthread_create("short", set_flag, NULL);
    for(int i = 0; i < 100; i++)
      kthread_join(threads[i]);
  }
  cprintf("leaked %d pages\n", (int)(before - kalloc_free_pages()));
}

SCENARIO(small_objects, "kmalloc gives separate zeroed objects, and gives its pages back")
{
  static uint8_t *objects[KMALLOC_MAX + 1];
  uint32_t before = kalloc_free_pages();
  for(int size = 1; size <= KMALLOC_MAX; size++) {
    objects[size] = kmalloc(size);
    assert(objects[size][0] == 0 && objects[size][size - 1] == 0);
    memset(objects[size], size, size);
  }
  for(int size = 1; size <= KMALLOC_MAX; size++) {
    assert(objects[size][0] == (uint8_t)size && objects[size][size - 1] == (uint8_t)size);
    kmfree(objects[size]);
  }
  cprintf("leaked %d pages\n", (int)(before - kalloc_free_pages()));
}

SCENARIO(all_memory, "takes every page, and writes to a sample")
{
  uint32_t pages = 0;
  for(uint32_t *page; (page = kalloc()); pages++)
    if(pages % 4096 == 0)
      *page = pages;
  cprintf("took %u MiB\n", pages / 256);
}

SCENARIO(screen, "finds its own output in video memory")
{
  const volatile uint16_t *cells = (uint16_t *)0x800b8000;
  for(int line = 0; line < 500; line++)
    cprintf("line %d\n", line);
  outb(0x3d4, 12);
  int window = inb(0x3d5) << 8;
  outb(0x3d4, 13);
  window |= inb(0x3d5);

  char top[9] = "", bottom[9] = "";
  for(int i = 0; i < 8; i++) {
    top[i] = (char)cells[window + i];
    bottom[i] = (char)cells[window + 23 * 80 + i];
  }
  cprintf("the screen goes from %s to %s\n", top, bottom);
}

SCENARIO(tick_length, "counts instructions in ten ticks")
{
  sleep_ticks(1);
  uint64_t start = rdtsc();
  sleep_ticks(10);
  cprintf("ten ticks took %llu ms\n", (rdtsc() - start + 500000) / 1000000);
}
