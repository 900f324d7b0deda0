// kvm.h: page tables, and the kernel's half of the address space.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "kernel/arch/mmu.h"
#include "kernel/mm/layout.h"

// Maps nothing below KERNBASE. Every process's directory points to the same page tables.
extern pde_t kernel_pgdir[NPTENTRIES];

void kvm_init(void);
void switchkvm(void);

// The entry for va. If its page table is missing, make one if asked to, or return NULL.
pte_t *walkpgdir(pde_t *pgdir, uint32_t va, bool create);

// Map physical memory uncached and for good. Only during boot.
void *kvm_map_device(uint32_t address, size_t size);

// Is there ordinary memory behind this kernel address? Takes no lock and cannot fault.
bool kvm_readable(uint32_t va);
