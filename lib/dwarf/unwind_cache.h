// unwind_cache.h: a fast walk that collects return addresses, for code with no frame pointers.
//
// Nearly every rule is "the CFA is %esp or %ebp plus a constant, the return address is just
// below it, and %ebp is unchanged or saved nearby". That fits in a word, which is kept in a
// hash table by pc. The caller keeps two walks out of one cache: give each CPU its own.
#pragma once

#include "lib/dwarf/unwind.h"

#define UNWIND_CACHE_SLOTS 1024  // a power of two

// All zeros is an empty cache. A cache serves one unwind_table.
struct unwind_cache {
  struct unwind_cached {
    uint32_t return_address;
    uint16_t cfa_offset;  // 0 in an empty slot
    uint8_t cfa_register;
    int8_t ebp_offset;  // from the CFA; 0 if %ebp is unchanged
  } slot[UNWIND_CACHE_SLOTS];
};

// Like unwind_step, but it follows only %eip, %esp and %ebp: the others may become unknown.
// It is fast only if the stack is memory's window. Afterwards, regs->value[DW_EIP] is the
// return address.
enum unwind_status unwind_step_cached(const struct unwind_table *table, struct unwind_cache *cache,
                                      struct dwarf_memory *memory, struct dwarf_regs *regs);
