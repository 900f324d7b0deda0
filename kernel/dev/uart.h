// uart.h: 16550 serial ports. Nothing here takes a lock or needs interrupts.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COM1 0x3f8  // the console
#define COM2 0x2f8  // the side channel to the runner

// Is a CPU waiting for the other end to take its output?
extern volatile bool uart_stalled;

void uart_init(uint16_t port);

// From now on, raise the port's interrupt when a byte arrives.
void uart_interrupt_on_input(uint16_t port);

// Waits until the port has room.
void uart_putc(uint16_t port, char c);

#define UART_BREAK 0x100

// The next byte received, UART_BREAK if COM1's line was held low, or -1.
int uart_getc(uint16_t port);
bool uart_break_waiting(void);

// Wait until every byte has left.
void uart_drain(uint16_t port);
