// type.h: C's types, as DWARF describes them. A type is named by its entry, and 0 is void.
#pragma once

#include "lib/dwarf/die.h"
#include "lib/format.h"

#define DWARF_TYPE_DEPTH 32  // typedefs, qualifiers or members nested deeper are taken for damage

enum dwarf_kind {
  DWARF_VOID,
  DWARF_INTEGER,
  DWARF_CHAR,
  DWARF_BOOL,
  DWARF_ENUM,
  DWARF_POINTER,
  DWARF_STRUCT,  // or union
  DWARF_ARRAY,
  DWARF_FUNCTION,
  DWARF_OTHER,  // floating point, say
};

// A type, once its typedefs and qualifiers are peeled off.
struct dwarf_type {
  enum dwarf_kind kind;
  bool is_signed;
  bool incomplete;   // a struct that this unit only declares: see dwarf_find_struct
  uint32_t size;     // 0 if it is unknown
  uint32_t die;      // whose children are its fields, enumerators or dimensions
  uint32_t target;   // the type that it points to, or is an array of
  const char *name;  // "spinlock" for struct spinlock; failing that, a typedef's name, or NULL
};

struct dwarf_field {
  const char *name;  // NULL for an anonymous struct or union
  uint32_t type;
  uint32_t offset;                // in bytes
  uint32_t bit_offset, bit_size;  // of a bit-field, up from the low bit at offset; else both 0
};

// The type of a variable, parameter or field, or the one that a function returns.
uint32_t dwarf_type_of(struct dwarf_unit *unit, const struct dwarf_die *die);
bool dwarf_type(struct dwarf_unit *unit, uint32_t entry, struct dwarf_type *type);

// Decode a child of a struct's entry. Returns false if it is not a field.
bool dwarf_field(struct dwarf_unit *unit, const struct dwarf_die *die, struct dwarf_field *field);
// Find a field by name, in anonymous members too. Its offset is from the start of type.
bool dwarf_find_field(struct dwarf_unit *unit, const struct dwarf_type *type, const char *name,
                      struct dwarf_field *field);
// Find the definition of a struct or union by its tag or typedef, and open the unit that has it.
bool dwarf_find_struct(struct dwarf_unit *unit, const struct dwarf *dwarf, const char *name,
                       struct dwarf_type *type);

// The length of one dimension, a child of an array's entry; 0 if it is unknown.
uint32_t dwarf_dimension(struct dwarf_unit *unit, const struct dwarf_die *subrange);

// Write a type's name without its qualifiers: "struct proc*", "char[16]", "uint32_t".
void dwarf_format_type(struct sink *out, struct dwarf_unit *unit, uint32_t entry);
