// tests.c: lets pagetest see an entry for itself. The grader uses its own copy.
#include "kernel/mm/kvm.h"
#include "kernel/scenario.h"

SYSCALL(63, entry_of)
{
  uaddr_t va;
  pte_t *pte = argaddr(0, &va) < 0 ? NULL : walkpgdir(myproc()->pgdir, va, false);
  return pte ? (int)*pte : 0;
}
