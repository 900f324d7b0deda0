// swtch.h: switching from one kernel stack to another.
#pragma once

#include <stdint.h>

// What a switched-out task has on top of its stack: the registers that a C function keeps.
struct context {
  uint32_t edi, esi, ebx, ebp, eip;
};

// Save the caller's context and store its address in *old, then resume new.
void swtch(struct context **old, struct context *new);

// Where a new task's first context resumes.
void kthread_entry(void);
void process_entry(void);
