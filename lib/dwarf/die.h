// die.h: the tree of Debugging Information Entries in .debug_info, one tree for each unit.
//
// An entry is named by its offset in the section, and 0 names none. To visit every function:
//
//   for(uint32_t at = 0; dwarf_open_unit(&unit, dwarf, at); at = unit.end)
//     for(bool more = dwarf_child(&unit, unit.root, &die); more; more = dwarf_sibling(&unit, &die))
//       if(die.tag == DW_TAG_subprogram && dwarf_entry_pc(&unit, &die, &pc))
//         ... dwarf_name(&unit, &die)
#pragma once

#include "lib/dwarf/constants.h"
#include "lib/dwarf/dwarf.h"

#define DWARF_QUICK_ABBREVS 128  // higher codes are found by a scan

// A compilation unit, with what it takes to read its entries quickly. About 600 bytes.
struct dwarf_unit {
  const struct dwarf *dwarf;
  uint32_t start, root, end;  // offsets in .debug_info: its header, first entry and end
  uint32_t version;
  uint32_t base_address, addr_base, str_offsets_base, rnglists_base, loclists_base;

  // Damaged data can make a reader go over the same bytes again and again, so every loop burns
  // fuel, and reads fail once it is gone. Opening the unit, or dwarf_refuel, fills the tank.
  uint32_t fuel;

  // The unit's abbreviations are indexed as far as they have been needed.
  uint32_t abbrevs;       // offset in .debug_abbrev
  uint32_t abbrev_count;  // codes 1 to this are in the index
  uint32_t abbrev_next;   // offset of the first that is not
  struct dwarf_abbrev {
    uint16_t offset;  // of its tag, from abbrevs
    // An entry's values are `before` bytes, one value of varying size (or none) and `size` bytes.
    uint8_t size;  // 255 if they are not that simple
    uint8_t flags : 3, varying : 2, before : 3;
  } abbrev[DWARF_QUICK_ABBREVS];
};

struct dwarf_die {
  uint32_t offset;
  uint32_t tag;  // DW_TAG_*
  bool has_children;
  bool has_code;    // it has addresses: DW_AT_low_pc or DW_AT_ranges
  uint32_t specs;   // offset in .debug_abbrev of its attributes' names and forms
  uint32_t values;  // offset in .debug_info of their values
};

enum dwarf_class {
  DWARF_CONSTANT,   // number; a flag too
  DWARF_ADDRESS,    // number
  DWARF_REFERENCE,  // number names an entry
  DWARF_OFFSET,     // number is an offset in the section that the attribute implies
  DWARF_STRING,     // string
  DWARF_BLOCK,      // block; an expression too
  DWARF_UNUSABLE,   // damaged, or kept in another file
};

struct dwarf_value {
  enum dwarf_class class;
  uint64_t number;
  union {
    const char *string;
    struct bytes block;
  };
};

// Open the first readable unit at or after offset, which is 0 or another unit's end.
bool dwarf_open_unit(struct dwarf_unit *unit, const struct dwarf *dwarf, uint32_t offset);
// Go on to the next unit, with the fuel that is left.
bool dwarf_next_unit(struct dwarf_unit *unit);
// Open the unit whose code includes pc.
bool dwarf_open_unit_at(struct dwarf_unit *unit, const struct dwarf *dwarf, uint32_t pc);
// Open the unit that holds an entry.
bool dwarf_open_unit_of(struct dwarf_unit *unit, const struct dwarf *dwarf, uint32_t entry);
// Allow work in proportion to the size of the debug data. For long sessions with one unit.
void dwarf_refuel(struct dwarf_unit *unit);

// Each returns false if there is no such entry in this unit.
bool dwarf_die(struct dwarf_unit *unit, uint32_t offset, struct dwarf_die *die);
bool dwarf_child(struct dwarf_unit *unit, uint32_t parent, struct dwarf_die *child);
bool dwarf_sibling(struct dwarf_unit *unit, struct dwarf_die *die);
// The next entry in the order of the file: a child if there is one.
bool dwarf_next_die(struct dwarf_unit *unit, struct dwarf_die *die);
// The first child of parent whose code includes pc.
bool dwarf_child_at(struct dwarf_unit *unit, uint32_t parent, uint32_t pc, struct dwarf_die *child);

// An attribute (DW_AT_*) of this very entry.
bool dwarf_attribute(struct dwarf_unit *unit, const struct dwarf_die *die, uint32_t name,
                     struct dwarf_value *value);
// The same, but also looks in the abstract entry or the declaration that this one completes.
bool dwarf_inherited(struct dwarf_unit *unit, const struct dwarf_die *die, uint32_t name,
                     struct dwarf_value *value);
// A numeric attribute of this very entry, or otherwise if it has none.
uint32_t dwarf_number(struct dwarf_unit *unit, const struct dwarf_die *die, uint32_t name,
                      uint32_t otherwise);
// NULL if it has no name.
const char *dwarf_name(struct dwarf_unit *unit, const struct dwarf_die *die);

// Whether pc is in the code of a unit, function, inlined call or block.
bool dwarf_covers(struct dwarf_unit *unit, const struct dwarf_die *die, uint32_t pc);
// Where that code starts. False if it has none, as for a declaration or a dropped function.
bool dwarf_entry_pc(struct dwarf_unit *unit, const struct dwarf_die *die, uint32_t *pc);
