// cfi.h: what eh_frame.c, which finds an FDE, shares with cfi.c, which runs its instructions.
#pragma once

#include "lib/dwarf/constants.h"
#include "lib/dwarf/unwind.h"

#define CFI_REMEMBERED_RULES 8  // how deep DW_CFA_remember_state may nest

// Read an address from .eh_frame in one of the DW_EH_PE encodings. function is the base of
// DW_EH_PE_funcrel.
uint32_t cfi_read_pointer(const struct unwind_table *table, struct cursor *c, uint32_t encoding,
                          uint32_t function);

// Change *rule, which holds at the address function, into the rule that holds at pc.
// Returns false if the instructions are damaged.
bool cfi_run(const struct unwind_table *table, const struct unwind_cie *cie, struct cursor *code,
             uint32_t function, uint32_t pc, struct unwind_rule *rule);
