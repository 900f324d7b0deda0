// expression.h: the DWARF stack machine, which computes where a register or a variable is.
#pragma once

#include "lib/dwarf/machine.h"

#define DWARF_EXPRESSION_STEPS 10000  // an expression can branch, and so can loop
#define DWARF_EXPRESSION_DEPTH 32

enum dwarf_outcome {
  DWARF_EVALUATED,
  DWARF_UNAVAILABLE,  // it needs a value that is not known
  DWARF_UNREADABLE,   // it reads memory that cannot be read
  DWARF_MALFORMED,    // it is damaged, is past a limit or has an operation that we lack
};

// What an expression may refer to.
struct dwarf_context {
  const struct dwarf_regs *regs;
  struct dwarf_memory *memory;
  const uint32_t *cfa, *frame_base;  // NULL if unknown
  struct bytes addresses;            // the unit's part of .debug_addr
};

struct dwarf_location {
  enum { DWARF_NOWHERE, DWARF_IN_MEMORY, DWARF_IN_REGISTER, DWARF_IS_VALUE, DWARF_IS_BYTES } kind;
  uint32_t number;  // the address, the register's number or the value
  struct bytes bytes;
  uint32_t piece_size;  // if not 0, this is where only the next so many bytes of the value are
  uint32_t steps;       // how many operations it took
};

// Run code to its end or through its next DW_OP_piece, with *first on the stack unless it is NULL.
enum dwarf_outcome dwarf_evaluate(struct cursor *code, const struct dwarf_context *context,
                                  const uint32_t *first, struct dwarf_location *location);
