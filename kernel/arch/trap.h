// trap.h: exceptions, interrupts and system calls. This file is for assembly too.
#pragma once

#include "lib/abi/syscall.h"

// Exceptions
#define T_DIVIDE 0
#define T_DEBUG 1
#define T_NMI 2
#define T_BRKPT 3
#define T_ILLOP 6
#define T_DBLFLT 8
#define T_GPFLT 13
#define T_PGFLT 14
#define T_FPERR 16

// Interrupts. T_SYSCALL is 64.
#define T_IRQ0 32  // to 47: devices
#define T_TIMER 48
#define T_WAKE 49  // an idle CPU has work
#define T_FLUSH_TLB 50
#define T_SPURIOUS 63

#define NVECTORS 256
#define VECTOR_SIZE 16  // bytes of entry code for each

// A page fault's error code
#define FAULT_PRESENT 1
#define FAULT_WRITE 2

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stdint.h>

// The interrupted registers, as the CPU and trapasm.S push them.
struct trapframe {
  uint32_t edi, esi, ebp, unused_esp, ebx, edx, ecx, eax;
  uint16_t gs, pad1, fs, pad2, es, pad3, ds, pad4;
  uint32_t trapno, err;
  uint32_t eip;
  uint16_t cs, pad5;
  uint32_t eflags;
  uint32_t esp;  // esp and ss are pushed only on a trap from user mode
  uint16_t ss, pad6;
};

static inline bool
from_user(const struct trapframe *tf)
{
  return (tf->cs & 3) != 0;
}

// Load the trap table on this CPU.
void trap_init(void);

// Set tf so that returning from it starts a user program.
void trapframe_start_user(struct trapframe *tf, uint32_t eip, uint32_t esp);
#endif
