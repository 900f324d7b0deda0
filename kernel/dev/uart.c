// uart.c: 16550 serial ports. A port that is not there reads as all ones.
#include "kernel/dev/uart.h"

#include "kernel/arch/x86.h"

enum { DATA, INTERRUPTS, FIFO, LINE_CONTROL, MODEM_CONTROL, LINE_STATUS };
enum { HAS_DATA = 0x01, BREAK = 0x10, HAS_ROOM = 0x20, ALL_SENT = 0x40, ABSENT = 0xff };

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

// Reading the status clears its break bit, so whoever sees that keeps it for uart_getc().
static volatile bool break_waiting;

static uint8_t
line_status(uint16_t port)
{
  uint8_t status = inb(port + LINE_STATUS);
  if(port == COM1 && status != ABSENT && status & BREAK)
    break_waiting = true;
  return status;
}

bool
uart_break_waiting(void)
{
  line_status(COM1);
  return break_waiting;
}

static void
wait_for(uint16_t port, uint8_t status)
{
  while(!(line_status(port) & status)) {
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
  uint8_t status = line_status(port);
  int c = status != ABSENT && status & HAS_DATA ? inb(port + DATA) : -1;
  if(port == COM1 && break_waiting) {  // it arrives as a zero byte
    break_waiting = false;
    return UART_BREAK;
  }
  return c;
}

void
uart_drain(uint16_t port)
{
  wait_for(port, ALL_SENT);
}
