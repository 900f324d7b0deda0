// kalloc.c: the page allocator. kmem_lock guards the free list and every page's references.
//
// The list is kept beside the pages, not in them, so a stray write to a free page cannot break it.
#include "kernel/mm/kalloc.h"

#include "boot/multiboot.h"
#include "kernel/arch/mmu.h"
#include "kernel/mm/layout.h"
#include "kernel/panic.h"
#include "kernel/sync/spinlock.h"
#include "lib/string.h"

struct page {
  struct page *next_free;
  int references;  // 0 when free, and -1 for memory that is not ours to give
};

static struct spinlock kmem_lock;
static struct page *pages;  // one for each page of physical memory
static struct page *free_list;
static uint32_t npages, nfree, ntotal;

static struct page *
page_at(const void *address)
{
  uint32_t number = V2P(address) / PGSIZE;
  if((uintptr_t)address % PGSIZE != 0 || number >= npages || pages[number].references < 0)
    panic("%p is not a page from kalloc", address);
  return &pages[number];
}

static void
push_free(struct page *page)
{
  page->references = 0;
  page->next_free = free_list;
  free_list = page;
  nfree++;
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
    pages[i].references = -1;

  for(int i = boot_info.nfree - 1; i >= 0; i--)
    for(uint32_t end = boot_info.free[i].end; end > boot_info.free[i].start; end -= PGSIZE)
      push_free(&pages[end / PGSIZE - 1]);
  ntotal = nfree;
}

void *
kalloc(void)
{
  acquire(&kmem_lock);
  struct page *page = free_list;
  if(page) {
    free_list = page->next_free;
    page->references = 1;
    nfree--;
  }
  release(&kmem_lock);
  return page ? P2V((page - pages) * PGSIZE) : NULL;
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
  struct page *page = page_at(address);
  acquire(&kmem_lock);
  if(page->references == 0)
    panic("kfree: page %p is already free", address);
  if(--page->references == 0)
    push_free(page);
  release(&kmem_lock);
}

void
kshare(void *address)
{
  struct page *page = page_at(address);
  acquire(&kmem_lock);
  page->references++;
  release(&kmem_lock);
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
  return __atomic_load_n(&nfree, __ATOMIC_RELAXED);
}

uint32_t
kalloc_total_pages(void)
{
  return ntotal;
}
