// keyboard.h: the PS/2 keyboard, with the US layout. The caller provides the locking.
#pragma once

// The next byte typed, or -1. Arrows and the like come as a terminal's escape sequences.
// Needs no interrupts.
int keyboard_getc(void);
