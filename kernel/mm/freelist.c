// freelist.c: the free pages, guarded by kmem_lock. A freed page waits in line before it is used
// again, which gives a stray write to it time to show.
#include "kernel/mm/freelist.h"

#include "kernel/sync/spinlock.h"
#include "lib/macros.h"

enum { QUARANTINE = 64 };  // freed pages that wait, as long as there are others to use

struct page_queue {
  struct page *first, *last;
  uint32_t length;
};

static struct spinlock kmem_lock;
static struct page_queue never_used, freed;

static void
enqueue(struct page_queue *queue, struct page *page)
{
  if(queue->length++ == 0)
    queue->first = page;
  else
    queue->last->next = page;
  queue->last = page;
}

static struct page *
dequeue(struct page_queue *queue)
{
  if(queue->length == 0)
    return NULL;
  struct page *page = queue->first;
  queue->first = page->next;
  queue->length--;
  return page;
}

void
freelist_init(void)
{
  initlock(&kmem_lock, "kmem");
}

void
freelist_add(struct page *page)
{
  enqueue(&never_used, page);
}

struct page *
freelist_take(void)
{
  acquire(&kmem_lock);
  bool recycle = freed.length > QUARANTINE || never_used.length == 0;
  struct page *page = dequeue(recycle ? &freed : &never_used);
  release(&kmem_lock);
  return page;
}

void
freelist_put(struct page *page)
{
  acquire(&kmem_lock);
  enqueue(&freed, page);
  release(&kmem_lock);
}

uint32_t
freelist_length(void)
{
  return __atomic_load_n(&never_used.length, __ATOMIC_RELAXED) +
         __atomic_load_n(&freed.length, __ATOMIC_RELAXED);
}
