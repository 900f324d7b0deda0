// vga.h: the 80 by 25 text screen. The caller provides the locking.
#pragma once

#include <stddef.h>

void vga_init(void);

// Understands newline, carriage return, tab and backspace, and skips escape sequences.
void vga_write(const char *text, size_t length);
