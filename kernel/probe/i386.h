// i386.h: the five-byte instructions that probes are made of.
#pragma once

#include <stdint.h>

#include "lib/macros.h"

enum { I386_PUSH = 0x68, I386_TEST_EAX = 0xa9, I386_CALL = 0xe8, I386_JUMP = 0xe9 };

struct long_insn {
  uint8_t opcode;
  uint32_t operand;
} PACKED;

// The operand of a call or a jump is counted from the end of the instruction.
static inline void
encode_relative(struct long_insn *insn, uint8_t opcode, const void *target)
{
  *insn = (struct long_insn){ opcode, (uintptr_t)target - (uintptr_t)(insn + 1) };
}
