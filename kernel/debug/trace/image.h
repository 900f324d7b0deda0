// image.h: a program's unwind tables, DWARF and source text, ready to use.
#pragma once

#include "lib/dwarf/line.h"
#include "lib/dwarf/unwind.h"

struct image {
  struct dwarf dwarf;
  struct unwind_table unwind;
  struct bytes source;            // what tools/embed-source made
  uint32_t code_start, code_end;  // all of its instructions lie between these
};

// The kernel's own, from the data that its second link embedded. Takes no lock.
const struct image *kernel_image(void);

// Open an untrusted ELF file, which must outlive *image. Returns NULL, or else what is wrong;
// *image can be used even then, and knows less.
const char *image_open(struct image *image, const void *file, size_t size);

static inline bool
image_has_code_at(const struct image *image, uint32_t address)
{
  return address >= image->code_start && address < image->code_end;
}

// The text of a line, with no newline. Empty if it was not embedded.
struct bytes image_source_line(const struct image *image, const struct dwarf_place *place);
