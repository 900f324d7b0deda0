// printf.c: output to the console. console_lock guards the history and both devices' output.
#include "kernel/printf.h"

#include "kernel/bootargs.h"
#include "kernel/dev/uart.h"
#include "kernel/dev/vga.h"

struct spinlock console_lock;
bool console_keeps_history = true;

static char history[CONSOLE_HISTORY];
static uint32_t written;  // bytes since boot
static volatile char last = '\n';
static volatile int unfinished;  // writes of a byte. A report can stop a CPU in the middle of one
static bool crlf;                // a raw terminal needs a carriage return before each newline

static void
write_unlocked(struct sink *sink UNUSED, const char *text, size_t length)
{
  for(size_t i = 0; i < length; i++) {
    unfinished++;
    if(text[i] == '\n' && crlf)
      uart_putc(COM1, '\r');
    uart_putc(COM1, text[i]);
    last = text[i];
    unfinished--;
    if(console_keeps_history)
      history[written++ % CONSOLE_HISTORY] = text[i];
  }
  vga_write(text, length);
}

struct sink console_unlocked = { write_unlocked };

void
printf_init(void)
{
  initlock(&console_lock, "console");
  crlf = bootarg_is("crlf", "1");
  uart_init(COM1);
  vga_init();
}

void
cprintf(const char *fmt, ...)
{
  va_list args;
  va_start(args, fmt);
  acquire(&console_lock);
  vformat(&console_unlocked, fmt, args);
  release(&console_lock);
  va_end(args);
}

void
console_write(const char *text, size_t length)
{
  acquire(&console_lock);
  write_unlocked(NULL, text, length);
  release(&console_lock);
}

bool
console_at_line_start(void)
{
  return last == '\n' && !unfinished;
}

void
console_replay(struct sink *sink)
{
  uint32_t end = written;  // sink may be the console itself
  for(uint32_t i = end - MIN(end, CONSOLE_HISTORY); i != end; i++)
    sink->write(sink, &history[i % CONSOLE_HISTORY], 1);
}
