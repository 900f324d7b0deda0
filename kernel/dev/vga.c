// vga.c: the text screen. It is a window onto a larger video memory, and scrolls by moving the
// window, so that text has to be copied only when the memory runs out.
#include "kernel/dev/vga.h"

#include "kernel/arch/x86.h"
#include "kernel/mm/layout.h"
#include "lib/string.h"

enum { COLUMNS = 80, SCREEN_CELLS = COLUMNS * 25, MEMORY_CELLS = COLUMNS * 200 };
enum { GREY = 0x0700, ESCAPE = 0x1b };
enum { CONTROLLER = 0x3d4, REG_WINDOW = 12, REG_CURSOR = 14 };

static uint16_t *const cells = P2V(0xb8000);
static int window, cursor;  // indexes into cells
static bool in_escape;

static void
set_register_pair(int number, int value)
{
  outw(CONTROLLER, number | (value & 0xff00));
  outw(CONTROLLER, (number + 1) | value << 8);
}

static void
clear(int from, int count)
{
  for(int i = from; i < from + count; i++)
    cells[i] = GREY | ' ';
}

void
vga_init(void)
{
  clear(0, SCREEN_CELLS);
  set_register_pair(REG_WINDOW, 0);
}

static void
scroll(void)
{
  if(window + SCREEN_CELLS >= MEMORY_CELLS) {
    memcpy(cells, cells + window, SCREEN_CELLS * sizeof(*cells));
    cursor -= window;
    window = 0;
  }
  clear(window + SCREEN_CELLS, COLUMNS);
  window += COLUMNS;
  set_register_pair(REG_WINDOW, window);
}

static void
put(uint8_t c)
{
  if(c == ESCAPE || in_escape)
    in_escape = c == ESCAPE || c == '[' || (c >= ' ' && c < '@');
  else if(c == '\n')
    cursor += COLUMNS - cursor % COLUMNS;
  else if(c == '\r')
    cursor -= cursor % COLUMNS;
  else if(c == '\t')
    cursor += 8 - cursor % 8;
  else if(c == '\b' && cursor > window)
    cursor--;
  else if(c >= ' ')
    cells[cursor++] = GREY | c;
  if(cursor >= window + SCREEN_CELLS)
    scroll();
}

void
vga_write(const char *text, size_t length)
{
  for(size_t i = 0; i < length; i++)
    put(text[i]);
  set_register_pair(REG_CURSOR, cursor);
}
