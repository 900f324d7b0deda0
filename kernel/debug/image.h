// image.h: a program's unwind tables and DWARF, ready to use.
#pragma once

#include "lib/dwarf/dwarf.h"
#include "lib/dwarf/unwind.h"

struct image {
  struct dwarf dwarf;
  struct unwind_table unwind;
};

// The kernel's own, from the data that its second link embedded. Takes no lock.
const struct image *kernel_image(void);
