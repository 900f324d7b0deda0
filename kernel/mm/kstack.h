// kstack.h: kernel stacks. Each lies at the top of a slot that is otherwise unmapped, so that
// an overflow faults instead of eating a neighbour.
#pragma once

#include "kernel/mm/layout.h"
#include "kernel/param.h"

#define KSTACK_SLOT 0x20000

// Every stack that code takes locks on is aligned to its size, so any address in it gives its end.
#define KSTACK_TOP(address) (((uintptr_t)(address) | (KSTACKSIZE - 1)) + 1)

void kstack_init(void);

// The lowest address of KSTACKSIZE new bytes, or NULL if memory is short.
char *kstack_alloc(void);
void kstack_free(char *stack);
