// callers.h: recording who called, cheaply enough to do it at every acquire.
#pragma once

#include <stdint.h>

#define NCALLERS 10

// What `call` and `push %ebp` leave on the stack.
struct frame {
  const struct frame *caller;
  uint32_t return_address;
};

// Store the return addresses found by following saved %ebp values from frame, which is
// __builtin_frame_address(0), and zeros after them. A smashed chain only ends the list early.
void getcallerpcs(void *frame, uint32_t pcs[NCALLERS]);
