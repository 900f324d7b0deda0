// pages.c: system calls that show and change the caller's page tables.
// Only a process itself touches them, so there is no lock.
#include "pages.h"
#include "kernel/mm/kvm.h"
#include "kernel/scenario.h"

SYSCALL(22, vmprint)
{
  // TODO
  return -1;
}

SYSCALL(23, mprotect)
{
  // TODO
  return -1;
}
