// line.h: the line table, which maps an address to a place in the source.
#pragma once

#include "lib/dwarf/die.h"
#include "lib/format.h"

// A file's path, in the three pieces that DWARF keeps. Any may be NULL; name is if it is unknown.
struct dwarf_path {
  const char *base;  // where the compiler ran
  const char *directory;
  const char *name;
};

struct dwarf_place {
  struct dwarf_path path;
  uint32_t line;  // 0 if the code belongs to no line
  uint32_t column, discriminator;
};

// The place that the code at pc came from. Returns false if the unit's table does not cover pc.
bool dwarf_line_at(struct dwarf_unit *unit, uint32_t pc, struct dwarf_place *place);

// The path of a file number, as found in DW_AT_call_file or DW_AT_decl_file.
bool dwarf_file_path(struct dwarf_unit *unit, uint32_t file, struct dwarf_path *path);

// The first address past the prologue of the function that starts at entry, or else entry.
uint32_t dwarf_prologue_end(struct dwarf_unit *unit, uint32_t entry);

// Write the path with no leading "./", so that a file of our tree is relative to its root.
// An unknown path is "??".
void dwarf_format_path(struct sink *out, const struct dwarf_path *path);
// Write the path as addr2line does.
void dwarf_format_full_path(struct sink *out, const struct dwarf_path *path);
