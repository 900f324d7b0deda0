// console.h: input from the console, which is the first serial port and the keyboard together.
// kernel/printf.h has its output.
#pragma once

// The next byte from either device, or -1. This is the one place where input enters the kernel.
// It takes no lock and needs no interrupts, so it also serves when all else has been stopped.
int input_poll(void);
