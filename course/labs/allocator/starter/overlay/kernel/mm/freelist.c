// freelist.c: one list of free pages and one lock, for all CPUs. This file stands in for Clew's
// own, and kernel/mm/freelist.h says what each function must do.
#include "kernel/mm/freelist.h"

#include "kernel/arch/cpu.h"
#include "kernel/sync/spinlock.h"

static struct pool {
  struct spinlock lock;
  struct page *first;
  _Atomic uint32_t length;  // changed under the lock, and read without it
} pool;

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

void
freelist_init(void)
{
  initlock(&pool.lock, "kmem");
}

void
freelist_add(struct page *page)
{
  push(&pool, page);
}

struct page *
freelist_take(void)
{
  acquire(&pool.lock);
  struct page *page = pop(&pool);
  release(&pool.lock);
  return page;
}

void
freelist_put(struct page *page)
{
  acquire(&pool.lock);
  push(&pool, page);
  release(&pool.lock);
}

uint32_t
freelist_length(void)
{
  return pool.length;
}
