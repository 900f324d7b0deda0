// panic.h: giving up when the kernel finds a bug in itself.
#pragma once

#include "lib/macros.h"

// Print a report with this message and where every CPU is, and stop. Works from anywhere.
NORETURN void panic(const char *fmt, ...) PRINTF_LIKE(1, 2);

#define assert(condition) (likely(condition) ? (void)0 : panic("assertion failed: %s", #condition))
