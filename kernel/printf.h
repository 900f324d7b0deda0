// printf.h: output to the console, which is the first serial port and the screen together.
#pragma once

#include <stdbool.h>

#include "kernel/sync/spinlock.h"
#include "lib/format.h"

#define CONSOLE_HISTORY 16384  // bytes of recent output that are kept

// Keeps one CPU's message in one piece. No other lock is taken under it.
extern struct spinlock console_lock;

// The console with no locking, for reports, which stop the other CPUs instead.
extern struct sink console_unlocked;

extern bool console_keeps_history;

void printf_init(void);

// Neither sleeps, and both work in interrupt handlers. lib/format.h has the conversions.
void cprintf(const char *fmt, ...) PRINTF_LIKE(1, 2);
void console_write(const char *text, size_t length);

bool console_at_line_start(void);

// Write the recent output to sink, oldest first. Takes no lock.
void console_replay(struct sink *sink);
