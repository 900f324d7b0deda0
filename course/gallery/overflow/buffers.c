// Local arrays that would be nothing to a user program fill a kernel stack in three calls.
// With no guard, they would overwrite some other page, and the kernel would fail much later.
#include "kernel/scenario.h"

static NOINLINE void
read_block(char *to)
{
  char sectors[8192];
  memset(sectors, 'x', sizeof(sectors));  // fills the third buffer
  memcpy(to, sectors, 16);
}

static NOINLINE void
read_directory(char *to)
{
  char block[6144];
  read_block(block);  // two buffers are in use
  memcpy(to, block, 16);
}

static NOINLINE void
find_file(void)
{
  char path[4096];
  read_directory(path);  // one buffer is in use
  cprintf("found %.16s\n", path);
}

SCENARIO(overflow_buffers, "three local buffers do not fit on one stack")
{
  find_file();  // the stack is nearly empty
}

// This frame is larger than the gap between stacks, so its far end lies in some other task's.
static NOINLINE void
draw_screen(void)
{
  uint32_t pixels[480][640];
  memset(pixels[0], 0, sizeof(pixels[0]));
  cprintf("drew %u\n", pixels[0][0]);
}

SCENARIO(overflow_giant_frame, "one frame is large enough to jump over the guard")
{
  draw_screen();  // asks for 1,200 KiB
}
