// machine.h: the registers and memory of the program being examined, as the decoders see them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/dwarf/cursor.h"

// DWARF's numbers for the i386 registers.
enum { DW_EAX, DW_ECX, DW_EDX, DW_EBX, DW_ESP, DW_EBP, DW_ESI, DW_EDI, DW_EIP, DW_NREGS };

#define DW_ALL_REGS ((1U << DW_NREGS) - 1)
// Those whose values survive a call.
#define DW_PRESERVED_REGS (DW_ALL_REGS & ~(1U << DW_EAX | 1U << DW_ECX | 1U << DW_EDX))

// The registers of one frame.
struct dwarf_regs {
  uint32_t value[DW_NREGS];
  uint16_t known;    // bit N is set if value[N] can be believed
  bool interrupted;  // %eip is the next instruction to run, rather than a return address
};

// To give it more state, make this the first field of a larger struct.
struct dwarf_memory {
  // Copy size bytes from address, or return false. It must never fault. May be NULL.
  bool (*read)(struct dwarf_memory *memory, uint32_t address, void *to, size_t size);
  // Optional: a stretch known to be readable, such as the stack, which is read with no call.
  const uint8_t *window;
  uint32_t window_address, window_size;
};

// The address at which to look up a frame's rule, line and variables. A return address may
// belong to the next line or even the next function, so step back into the call.
static inline uint32_t
dwarf_frame_pc(const struct dwarf_regs *regs)
{
  return regs->value[DW_EIP] - !regs->interrupted;
}

static inline bool
dwarf_reg_known(const struct dwarf_regs *regs, uint32_t number)
{
  return number < DW_NREGS && (regs->known >> number & 1);
}

static HOT bool
dwarf_read(struct dwarf_memory *memory, uint32_t address, void *to, size_t size)
{
  uint32_t offset = address - memory->window_address;
  if(likely(offset < memory->window_size && size <= memory->window_size - offset)) {
    __builtin_memcpy(to, memory->window + offset, size);
    return true;
  }
  return memory->read && memory->read(memory, address, to, size);
}
