// uvm.h: user address spaces. A process has one thread and only that thread changes its page
// tables, so they need no lock. Nothing here sleeps. Errors are negative error numbers.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "kernel/arch/mmu.h"

// An address space with only the kernel in it, or NULL.
pde_t *setupkvm(void);

// Map zeroed pages with these PTE_ flags over [start, end). Pages that are already there keep
// their bytes and gain the flags. After a failure, some of the range may be mapped.
int allocuvm(pde_t *pgdir, uint32_t start, uint32_t end, uint32_t flags);

// The same for a stack: writable pages that get their memory when they are first used.
int allocuvm_lazy(pde_t *pgdir, uint32_t start, uint32_t end);

// Unmap the pages from PGROUNDUP(start) up to end.
void deallocuvm(pde_t *pgdir, uint32_t start, uint32_t end);

// A copy of the current address space, which ends at size. The two share their pages until one
// writes. NULL if memory is short.
pde_t *copyuvm(pde_t *pgdir, uint32_t size);

// pgdir must not be in use by any CPU.
void freevm(pde_t *pgdir, uint32_t size);

// Make the page at va ready for a user's read or write, if the user is allowed one:
// 0, -EFAULT or -ENOMEM.
int uvm_fault(pde_t *pgdir, uint32_t va, bool write);

// The kernel's address for the byte at va, or NULL if its page is not present.
char *uva2ka(pde_t *pgdir, uint32_t va);
