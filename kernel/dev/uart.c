// uart.c: 16550 serial ports. A port that is not there reads as all ones.
#include "kernel/dev/uart.h"

#include "kernel/arch/x86.h"

enum { DATA, INTERRUPTS, FIFO, LINE_CONTROL, MODEM_CONTROL, LINE_STATUS };
enum { HAS_DATA = 0x01, HAS_ROOM = 0x20, ALL_SENT = 0x40, ABSENT = 0xff };

void
uart_init(uint16_t port)
{
  outb(port + LINE_CONTROL, 0x80);  // the first two registers now divide 115,200 baud: by 1
  outb(port + DATA, 1);
  outb(port + INTERRUPTS, 0);
  outb(port + LINE_CONTROL, 0x03);   // 8 bits, no parity
  outb(port + MODEM_CONTROL, 0x0b);  // ready, with the interrupt line connected
  // The FIFO stays off: turning it on would throw away input that is already waiting.
}

volatile bool uart_stalled;

void
uart_interrupt_on_input(uint16_t port)
{
  outb(port + INTERRUPTS, 0x01);
}

static void
wait_for(uint16_t port, uint8_t status)
{
  while(!(inb(port + LINE_STATUS) & status)) {
    uart_stalled = true;
    cpu_relax();
  }
  uart_stalled = false;
}

void
uart_putc(uint16_t port, char c)
{
  wait_for(port, HAS_ROOM);
  outb(port + DATA, c);
}

int
uart_getc(uint16_t port)
{
  uint8_t status = inb(port + LINE_STATUS);
  return status != ABSENT && status & HAS_DATA ? inb(port + DATA) : -1;
}

void
uart_drain(uint16_t port)
{
  wait_for(port, ALL_SENT);
}
