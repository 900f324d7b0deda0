// registers.h: the places where a trace can start, each turned into the unwinder's registers.
#pragma once

#include "kernel/arch/segments.h"
#include "kernel/arch/swtch.h"
#include "kernel/arch/trap.h"
#include "lib/dwarf/machine.h"

// Marks that registers_at_trap() adds to the bits of known.
enum { REGS_USER_MODE = 1 << 15, REGS_SYSTEM_CALL = 1 << 14 };

// The caller's registers at this call. They are good until the caller returns.
void registers_here(struct dwarf_regs *regs);

struct dwarf_regs registers_at_trap(const struct trapframe *tf);
struct dwarf_regs registers_at_switch(const struct context *context);
struct dwarf_regs registers_at_double_fault(const struct taskstate *ts);

// Call function(argument) on the stack that ends at top, and come back.
void call_on_stack(char *top, void (*function)(void *), void *argument);
