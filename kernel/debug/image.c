// image.c: the kernel's own debug data. It is opened before any task runs, or by an earlier
// panic, and never changes afterwards.
#include "kernel/debug/image.h"

#include "kernel/registry.h"

// From linker.ld.
extern const uint8_t debug_data_begin[], debug_data_end[];
extern const uint8_t eh_frame_begin[], eh_frame_end[], eh_frame_hdr_begin[], eh_frame_hdr_end[];

static struct image image;
static bool opened;

static void
open_kernel_image(void)
{
  dwarf_open(&image.dwarf, debug_data_begin, debug_data_end - debug_data_begin);
  struct bytes frames = { eh_frame_begin, eh_frame_end - eh_frame_begin };
  struct bytes header = { eh_frame_hdr_begin, eh_frame_hdr_end - eh_frame_hdr_begin };
  unwind_init(&image.unwind, frames, (uintptr_t)frames.data, header, (uintptr_t)header.data);
  opened = true;
}

ON_BOOT(open_kernel_image);

const struct image *
kernel_image(void)
{
  if(!opened)
    open_kernel_image();
  return &image;
}
