// uvm.c: user address spaces, with copy-on-write.
#include "kernel/mm/uvm.h"

#include "kernel/arch/x86.h"
#include "kernel/mm/kalloc.h"
#include "kernel/mm/kvm.h"
#include "lib/abi/errno.h"
#include "lib/string.h"

// A request for memory can be refused, but a page fault that finds none kills the process.
// So requests leave this many pages for faults, and for the kernel.
enum { RESERVE = 256 };

static bool
can_spare(uint32_t pages)
{
  return kalloc_free_pages() >= pages + RESERVE;
}

static void *
page_of(pte_t pte)
{
  return P2V(PTE_ADDR(pte));
}

// The first entry in use from *va up to end, or NULL. Moves *va to it.
static pte_t *
next_entry(pde_t *pgdir, uint32_t *va, uint32_t end)
{
  while(*va < end) {
    uint32_t table_end = MIN(end, ROUND_DOWN(*va, PDSIZE) + PDSIZE);
    for(pte_t *pte = walkpgdir(pgdir, *va, false); pte && *va < table_end; pte++, *va += PGSIZE)
      if(*pte)
        return pte;
    *va = table_end;
  }
  return NULL;
}

pde_t *
setupkvm(void)
{
  pde_t *pgdir = can_spare(1) ? kalloc() : NULL;
  return pgdir ? memcpy(pgdir, kernel_pgdir, PGSIZE) : NULL;
}

int
allocuvm(pde_t *pgdir, uint32_t start, uint32_t end, uint32_t flags)
{
  for(uint32_t va = PGROUNDDOWN(start); va < end; va += PGSIZE) {
    // Asking for all that is left makes a hopeless request fail before it takes anything.
    pte_t *pte = can_spare((end - va) / PGSIZE) ? walkpgdir(pgdir, va, true) : NULL;
    if(!pte)
      return -ENOMEM;
    if(!(*pte & PTE_P)) {
      void *page = kalloc_zeroed();
      if(!page)
        return -ENOMEM;
      *pte = V2P(page) | PTE_P;
    }
    *pte |= flags;
  }
  return 0;
}

int
allocuvm_lazy(pde_t *pgdir, uint32_t start, uint32_t end)
{
  for(uint32_t va = start; va < end; va += PGSIZE) {
    pte_t *pte = walkpgdir(pgdir, va, true);
    if(!pte)
      return -ENOMEM;
    *pte = PTE_LAZY | PTE_U | PTE_W;
  }
  return 0;
}

void
deallocuvm(pde_t *pgdir, uint32_t start, uint32_t end)
{
  pte_t *pte;
  for(uint32_t va = PGROUNDUP(start); (pte = next_entry(pgdir, &va, end)); va += PGSIZE) {
    if(*pte & PTE_P)
      kfree(page_of(*pte));
    *pte = 0;
  }
  // Page tables that now map nothing go too, so that freed memory is all given back.
  for(uint32_t va = ROUND_UP(start, PDSIZE); va < end; va += PDSIZE) {
    if(pgdir[PDX(va)])
      kfree(page_of(pgdir[PDX(va)]));
    pgdir[PDX(va)] = 0;
  }
  if(rcr3() == V2P(pgdir))
    lcr3(V2P(pgdir));
}

pde_t *
copyuvm(pde_t *pgdir, uint32_t size)
{
  pde_t *copy = can_spare(size / PDSIZE) ? setupkvm() : NULL;
  pte_t *from;
  for(uint32_t va = 0; copy && (from = next_entry(pgdir, &va, size)); va += PGSIZE) {
    pte_t *to = walkpgdir(copy, va, true);
    if(!to) {
      freevm(copy, size);
      copy = NULL;
      break;
    }
    if(*from & PTE_P) {
      kshare(page_of(*from));
      if(*from & PTE_W)
        *from = (*from & ~PTE_W) | PTE_COW;
    }
    *to = *from;
  }
  lcr3(V2P(pgdir));  // the TLB still says that the pages are writable
  return copy;
}

void
freevm(pde_t *pgdir, uint32_t size)
{
  deallocuvm(pgdir, 0, size);
  kfree(pgdir);
}

int
uvm_fault(pde_t *pgdir, uint32_t va, bool write)
{
  pte_t *pte = va < KERNBASE ? walkpgdir(pgdir, va, false) : NULL;
  if(!pte || !(*pte & PTE_U) || (write && !(*pte & (PTE_W | PTE_COW))))
    return -EFAULT;

  if(*pte & PTE_LAZY) {
    void *page = kalloc_zeroed();
    if(!page)
      return -ENOMEM;
    *pte = V2P(page) | (*pte & ~PTE_LAZY) | PTE_P;
  } else if(write && *pte & PTE_COW) {
    void *page = page_of(*pte);
    if(kshared(page)) {
      void *copy = kalloc();
      if(!copy)
        return -ENOMEM;
      memcpy(copy, page, PGSIZE);
      kfree(page);
      page = copy;
    }
    *pte = V2P(page) | (PTE_FLAGS(*pte) & ~PTE_COW) | PTE_W;
    invlpg(va);
  }
  return *pte & PTE_P ? 0 : -EFAULT;
}

char *
uva2ka(pde_t *pgdir, uint32_t va)
{
  pte_t *pte = va < KERNBASE ? walkpgdir(pgdir, va, false) : NULL;
  return pte && *pte & PTE_P ? (char *)page_of(*pte) + va % PGSIZE : NULL;
}
