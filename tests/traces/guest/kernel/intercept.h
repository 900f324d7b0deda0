// Takes over a vector, so that a test can look at the kernel from any instruction.
#pragma once

#include "kernel/scenario.h"

// Send the vector's traps to handler, which must take no lock. One vector at a time.
void intercept(int vector, void (*handler)(struct trapframe *tf));
void intercept_end(void);
