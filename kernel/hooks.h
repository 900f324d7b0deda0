// hooks.h: every place where the core calls the debugger, apart from panic().
// The core works the same whatever a hook does, so skip them on a first reading.
#pragma once

#include <stdbool.h>

#include "kernel/sync/callers.h"
#include "lib/macros.h"

struct proc;
struct trapframe;

void hook_boot(void);  // first of all

// Traps
bool hook_expected_fault(struct trapframe *tf);  // true if the kernel can go on, at tf->eip
NORETURN void hook_kernel_fault(struct trapframe *tf);
NORETURN void hook_double_fault(void);       // runs as a hardware task of its own
void hook_user_fault(struct trapframe *tf);  // the process is about to die of it
void hook_nmi(struct trapframe *tf);
void hook_timer(struct trapframe *tf);  // on every CPU
void hook_tick(void);                   // on the first CPU
bool hook_key(int key);                 // true if it was meant for the debugger

// Memory
void hook_page_allocated(void *page);
void hook_page_freed(void *page);
NORETURN void hook_bad_free(void *address, bool twice);

// Sleeping. The caller holds sched_lock.
void hook_sleep(struct proc *p);
void hook_wakeup(const void *chan, bool woke_someone);
void hook_all_idle(void);

// getcallerpcs() for a kernel that is built with FRAME_POINTERS=0.
void hook_unwind_callers(void *frame, uint32_t pcs[NCALLERS]);

// The run is about to end. Lets a report on another CPU finish, and stops the others for good.
void hook_power_off(void);
