// pages.c: system calls that show and change the caller's page tables.
// Only a process itself touches them, so there is no lock.
#include "pages.h"
#include "kernel/mm/kvm.h"
#include "kernel/scenario.h"

SYSCALL(22, vmprint)
{
  struct string_sink out;
  if(argsink(0, &out) < 0)
    return -1;
  pde_t *pgdir = myproc()->pgdir;
  for(uint32_t i = 0; i < PDX(KERNBASE); i++) {
    if(!(pgdir[i] & PTE_P))
      continue;
    pte_t *table = P2V(PTE_ADDR(pgdir[i]));
    for(uint32_t j = 0; j < NPTENTRIES; j++) {
      pte_t pte = table[j];
      if(pte & PTE_P)
        format(&out.sink, "%08x -> %08x %c%c%c\n", i << PDXSHIFT | j << PGSHIFT, PTE_ADDR(pte),
               pte & PTE_U ? 'u' : '-', pte & PTE_W ? 'w' : '-', pte & PTE_COW ? 'c' : '-');
    }
  }
  return (int)out.length;
}

static bool
is_mapped(uint32_t va)
{
  pte_t *pte = walkpgdir(myproc()->pgdir, va, false);
  return pte && *pte != 0;
}

static void
protect(uint32_t va, int protection)
{
  pte_t *pte = walkpgdir(myproc()->pgdir, va, false);
  bool shared = *pte & PTE_P && kshared(P2V(PTE_ADDR(*pte)));
  *pte &= ~(PTE_U | PTE_W | PTE_COW);
  if(protection & PROT_READ)
    *pte |= PTE_U;
  if(protection & PROT_WRITE)
    *pte |= shared ? PTE_COW : PTE_W;
  invlpg(va);
}

SYSCALL(23, mprotect)
{
  uint32_t start, length;
  int protection;
  if(argaddr(0, &start) < 0 || argaddr(1, &length) < 0 || argint(2, &protection) < 0)
    return -1;
  if(start % PGSIZE || start > KERNBASE || length > KERNBASE - start)
    return -1;
  if(protection != PROT_NONE && protection != PROT_READ && protection != (PROT_READ | PROT_WRITE))
    return -1;
  for(uint32_t va = start; va < start + length; va += PGSIZE)
    if(!is_mapped(va))
      return -1;
  for(uint32_t va = start; va < start + length; va += PGSIZE)
    protect(va, protection);
  return 0;
}
