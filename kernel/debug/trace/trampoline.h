// trampoline.h: unwinding code that no compiler described.
//
// Code that is generated at run time says what it is:
//
//   static void thunk_rule(uint32_t offset, struct unwind_rule *rule) {
//     rule->cfa_operand = offset == 0 ? 4 : 8;  // its first instruction is a push
//   }
//   generated_code_add("thunk", code, size, thunk_rule);
#pragma once

#include "kernel/debug/trace/space.h"

#define GENERATED_CODE_MAX 64
#define GENERATED_NAME_SIZE 48

// On entry, *rule is the rule of a function's first instruction: the CFA is %esp + 4, the return
// address lies just under it, and no register is saved. Change it to suit the instruction that
// holds the byte at offset. It is called with the world stopped, so it may take no lock.
typedef void generated_rule_fn(uint32_t offset, struct unwind_rule *rule);

// name is copied. rule may be NULL if the code never moves %esp. False if GENERATED_CODE_MAX
// ranges are registered already. These take no lock and work from anywhere.
bool generated_code_add(const char *name, const void *start, size_t size, generated_rule_fn *rule);
void generated_code_remove(const void *start);

// The rest is for the walker.

extern const struct unwind_rule rule_at_entry;

// The name of the registered code at pc, or NULL.
const char *generated_code_at(uint32_t pc, struct unwind_rule *rule);

// If pc is an instruction of the trampoline that gcc builds on the stack for a nested function,
// that function's address. Otherwise 0.
uint32_t nested_trampoline_target(struct space *space, uint32_t pc);
