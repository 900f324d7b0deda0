// kalloc.c: the page allocator. kmem_lock guards the free lists; references change atomically.
//
// The lists are kept beside the pages, not in them, so a stray write to a free page cannot break
// them. A freed page waits in line before it is used again, which gives such a write time to show.
#include "kernel/mm/kalloc.h"

#include "boot/multiboot.h"
#include "kernel/arch/mmu.h"
#include "kernel/hooks.h"
#include "kernel/mm/layout.h"
#include "kernel/panic.h"
#include "kernel/sync/checks.h"
#include "kernel/sync/spinlock.h"
#include "lib/string.h"

enum { QUARANTINE = 64 };  // freed pages that wait, as long as there are others to use
enum { NOT_OURS = -1 };

struct page {
  struct page *next;
  int references;  // 0 when free
};

struct page_queue {
  struct page *first, *last;
  uint32_t length;
};

static struct spinlock kmem_lock;
static struct page *pages;  // one for each page of physical memory
static uint32_t npages, ntotal;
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

static struct page *
page_at(const void *address)
{
  return &pages[V2P(address) / PGSIZE];
}

void
kalloc_init(void)
{
  initlock(&kmem_lock, "kmem");
  npages = boot_info.memory_end / PGSIZE;

  uint32_t size = PGROUNDUP(npages * sizeof(struct page));
  for(struct memory_range *r = boot_info.free; r < boot_info.free + boot_info.nfree; r++) {
    if(!pages && r->end - r->start >= size) {
      pages = P2V(r->start);
      r->start += size;
    }
  }
  if(!pages)
    panic("not enough memory for the kernel and its root disk");
  for(uint32_t i = 0; i < npages; i++)
    pages[i].references = NOT_OURS;

  for(struct memory_range *r = boot_info.free; r < boot_info.free + boot_info.nfree; r++) {
    for(uint32_t i = r->start / PGSIZE; i < r->end / PGSIZE; i++) {
      pages[i].references = 0;
      enqueue(&never_used, &pages[i]);
    }
  }
  ntotal = never_used.length;
}

void *
kalloc(void)
{
  acquire(&kmem_lock);
  bool recycle = freed.length > QUARANTINE || never_used.length == 0;
  struct page *page = dequeue(recycle ? &freed : &never_used);
  release(&kmem_lock);
  if(!page)
    return NULL;

  page->references = 1;
  void *address = P2V((page - pages) * PGSIZE);
  hook_page_allocated(address);
  return address;
}

void *
kalloc_zeroed(void)
{
  void *page = kalloc();
  return page ? memset(page, 0, PGSIZE) : NULL;
}

void
kfree(void *address)
{
  if((uintptr_t)address % PGSIZE != 0 || V2P(address) / PGSIZE >= npages)
    hook_bad_free(address, false);
  struct page *page = page_at(address);
  int had = __atomic_fetch_sub(&page->references, 1, __ATOMIC_ACQ_REL);
  if(had <= 0)
    hook_bad_free(address, had == 0);
  if(had > 1)
    return;

  CHECK(hook_memory_freed(address, PGSIZE));
  hook_page_freed(address);
  acquire(&kmem_lock);
  enqueue(&freed, page);
  release(&kmem_lock);
}

void
kshare(void *address)
{
  __atomic_add_fetch(&page_at(address)->references, 1, __ATOMIC_RELAXED);
}

// Only a holder of a reference can add one, so its answer "not shared" cannot go stale.
bool
kshared(const void *address)
{
  return __atomic_load_n(&page_at(address)->references, __ATOMIC_ACQUIRE) > 1;
}

uint32_t
kalloc_free_pages(void)
{
  return __atomic_load_n(&never_used.length, __ATOMIC_RELAXED) +
         __atomic_load_n(&freed.length, __ATOMIC_RELAXED);
}

uint32_t
kalloc_total_pages(void)
{
  return ntotal;
}
