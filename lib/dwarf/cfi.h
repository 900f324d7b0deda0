// cfi.h: what eh_frame.c, which finds an FDE, shares with cfi.c, which runs its instructions.
#pragma once

#include "lib/dwarf/constants.h"
#include "lib/dwarf/unwind.h"

#define CFI_REMEMBERED_RULES 8  // how deep DW_CFA_remember_state may nest

// Read an address from .eh_frame in one of the DW_EH_PE encodings. function is the base of
// DW_EH_PE_funcrel.
uint32_t cfi_read_pointer(const struct unwind_table *table, struct cursor *c, uint32_t encoding,
                          uint32_t function);

// Run the instructions from start to end, to change *rule from the one that holds at the address
// function into the one that holds at pc. Returns false if they are damaged.
bool cfi_run(const struct unwind_table *table, const struct unwind_cie *cie, const uint8_t *start,
             const uint8_t *end, uint32_t function, uint32_t pc, struct unwind_rule *rule);
