// variable.h: names the variable at an address.
#pragma once

#include "lib/dwarf/type.h"

// Write the smallest part of a global or static variable that holds size bytes at address, such
// as "accounts[1].balance", with "+N" if they start N bytes into it. Returns false, and writes
// nothing, if they are in no variable. This searches every unit: it is for reports.
bool dwarf_format_variable(struct sink *out, const struct dwarf *dwarf, uint32_t address,
                           uint32_t size);

// The same, much faster for a run of addresses from one source file. *near starts as 0.
bool dwarf_format_variable_near(struct sink *out, const struct dwarf *dwarf, uint32_t address,
                                uint32_t size, uint32_t *near);

// Find a global or static variable by name, and open the unit that defines it.
bool dwarf_find_variable(struct dwarf_unit *unit, const struct dwarf *dwarf, const char *name,
                         uint32_t *address, uint32_t *type);
// The same within one open unit.
bool dwarf_variable_in_unit(struct dwarf_unit *unit, const char *name, uint32_t *address,
                            uint32_t *type);
