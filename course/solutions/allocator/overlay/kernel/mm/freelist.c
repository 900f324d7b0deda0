// freelist.c: a list of free pages for each CPU, with a lock each. A CPU whose list is empty takes
// from the others. Nobody holds two of the locks, so they need no order.
#include "kernel/mm/freelist.h"

#include "kernel/arch/cpu.h"
#include "kernel/sync/spinlock.h"

static struct pool {
  struct spinlock lock;
  struct page *first;
  _Atomic uint32_t length;  // changed under the lock, and read without it
} pools[NCPU];

static void
push(struct pool *to, struct page *page)
{
  page->next = to->first;
  to->first = page;
  to->length++;
}

static struct page *
pop(struct pool *from)
{
  struct page *page = from->first;
  if(page) {
    from->first = page->next;
    from->length--;
  }
  return page;
}

// The task may move to another CPU at once. It then uses the old one's list, which is only slower.
static int
my_pool(void)
{
  pushcli();
  int id = cpuid();
  popcli();
  return id;
}

void
freelist_init(void)
{
  for(int i = 0; i < NCPU; i++)
    initlock(&pools[i].lock, "kmem");
}

void
freelist_add(struct page *page)
{
  push(&pools[0], page);
}

static struct page *
take_from(struct pool *pool)
{
  acquire(&pool->lock);
  struct page *page = pop(pool);
  release(&pool->lock);
  return page;
}

struct page *
freelist_take(void)
{
  int mine = my_pool();
  struct page *page = take_from(&pools[mine]);
  for(int i = 1; i < NCPU && !page; i++)
    page = take_from(&pools[(mine + i) % NCPU]);
  return page;
}

void
freelist_put(struct page *page)
{
  struct pool *pool = &pools[my_pool()];
  acquire(&pool->lock);
  push(pool, page);
  release(&pool->lock);
}

uint32_t
freelist_length(void)
{
  uint32_t length = 0;
  for(int i = 0; i < NCPU; i++)
    length += pools[i].length;
  return length;
}
