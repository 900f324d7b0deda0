// layout.h: the address space. This file is for assembly too.
//
//   0x00000000  the running process: program, guard page, stack, heap
//   0x80000000  KERNBASE: physical memory, in order; the kernel itself starts 1 MiB in
//   0xe8000000  PROBEBASE: the memory of probe scripts
//   0xf0000000  KSTACKBASE: kernel stacks, with unmapped space between them
//   0xf8000000  DEVBASE: devices and firmware tables, up to DEVTOP
#pragma once

#define KERNBASE 0x80000000
#define PHYSMAX 0x68000000  // memory past 1,664 MiB is not used
#define PROBEBASE 0xe8000000
#define KSTACKBASE 0xf0000000
#define DEVBASE 0xf8000000
#define DEVTOP 0xf8800000

#define OTHERS_ENTRY 0x8000  // the physical page where the other CPUs start

#ifndef __ASSEMBLER__
#include <stdint.h>

#define V2P(address) ((uint32_t)(uintptr_t)(address)-KERNBASE)
#define P2V(address) ((void *)(uintptr_t)((uint32_t)(address) + KERNBASE))

// From linker.ld.
extern char kernel_begin[], text_end[], data_begin[], data_end[], kernel_end[];
#endif
