// stack.h: what jobs.c and walk.c must do. Only one thread uses them, so there is no lock.
#pragma once

#include "kernel/scenario.h"

#define HISTORY 4

// Queue a print job. Each takes one page of memory, until it is cancelled.
void job_add(int id);

// The id that was added age jobs ago: 0 is the newest, and HISTORY - 1 the oldest that is known.
int job_recent(int age);

// False if there is no such job.
bool job_cancel(int id);
void job_cancel_all(void);

// Store the return address of frame, then of its caller's frame, and so on, and return how many.
// Stop after room of them, or at a frame that is not wholly inside this task's stack, or is not
// above the one before it.
int walk_stack(const struct frame *frame, uint32_t pcs[], int room);
