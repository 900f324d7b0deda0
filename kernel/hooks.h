// hooks.h: every place where the core calls the debugger, apart from panic().
// The core works the same whatever a hook does, so skip them on a first reading.
#pragma once

#include "lib/macros.h"

struct trapframe;

// Traps
NORETURN void hook_kernel_fault(struct trapframe *tf);
NORETURN void hook_double_fault(void);       // runs as a hardware task of its own
void hook_user_fault(struct trapframe *tf);  // the process is about to die of it
void hook_nmi(struct trapframe *tf);

// The run is about to end. Lets a report on another CPU finish, and stops the others for good.
void hook_power_off(void);
