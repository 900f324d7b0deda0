// dwarf.h: the debug data of one program, DWARF versions 2 to 5.
//
// Everything in lib/dwarf/ decodes the sections in place. There is no heap, no lock and no
// global state, and a struct dwarf never changes once it is open, so any number of CPUs may use
// it. The data is untrusted: damage gives a missing answer, never a fault or a hang.
#pragma once

#include "lib/elf.h"

#define DWARF_LANDMARKS 16

struct dwarf {
  struct elf elf;
  struct bytes info, abbrev, aranges, addr, str, str_offsets;
  struct bytes line, line_str;
  struct bytes ranges, rnglists, loc, loclists;
  bool code_at_zero;  // if not, address 0 marks code that the linker dropped
  // These two sections are chains of records that can only be walked forward. Landmark N is the
  // start of the record that lies N sixteenths of the way through.
  uint32_t info_landmarks[DWARF_LANDMARKS], aranges_landmarks[DWARF_LANDMARKS];
};

// file is a whole ELF file, or what `objcopy --only-keep-debug` leaves of it, and must outlive
// *dwarf. Returns NULL, or else what is wrong; *dwarf can be used even then, and knows less.
// A file with no debug data is no error.
const char *dwarf_open(struct dwarf *dwarf, const void *file, size_t size);
