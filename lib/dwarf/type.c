// type.c: decodes types and the fields of structs.
#include "lib/dwarf/type.h"

#include "lib/dwarf/cursor.h"
#include "lib/string.h"

#define POINTER_SIZE 4
#define ANONYMOUS_DEPTH 8  // how deep anonymous structs and unions may nest

uint32_t
dwarf_type_of(struct dwarf_unit *unit, const struct dwarf_die *die)
{
  struct dwarf_value value;
  return dwarf_inherited(unit, die, DW_AT_type, &value) ? (uint32_t)value.number : 0;
}

static bool
is_qualifier(uint32_t tag)
{
  return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type ||
         tag == DW_TAG_atomic_type;
}

// Follow typedefs and qualifiers down to a real type. For void, die->offset is 0.
static bool
peel(struct dwarf_unit *unit, uint32_t entry, struct dwarf_die *die, const char **name)
{
  for(uint32_t depth = 0; depth < DWARF_TYPE_DEPTH; depth++) {
    *die = (struct dwarf_die){ 0 };
    if(entry == 0)
      return true;
    if(!dwarf_die(unit, entry, die))
      return false;
    const char *own_name = name && !is_qualifier(die->tag) ? dwarf_name(unit, die) : NULL;
    if(own_name)
      *name = own_name;
    if(die->tag != DW_TAG_typedef && !is_qualifier(die->tag))
      return true;
    entry = dwarf_type_of(unit, die);
  }
  return false;
}

uint32_t
dwarf_dimension(struct dwarf_unit *unit, const struct dwarf_die *subrange)
{
  struct dwarf_value value;
  if(dwarf_attribute(unit, subrange, DW_AT_count, &value) && value.class == DWARF_CONSTANT)
    return (uint32_t)value.number;
  if(dwarf_attribute(unit, subrange, DW_AT_upper_bound, &value) && value.class == DWARF_CONSTANT)
    return (uint32_t)value.number + 1;
  return 0;
}

static uint32_t
size_of(struct dwarf_unit *unit, struct dwarf_die die)
{
  uint32_t count = 1;
  for(uint32_t depth = 0; die.tag == DW_TAG_array_type; depth++) {
    struct dwarf_die child;
    for(bool more = dwarf_child(unit, die.offset, &child); more; more = dwarf_sibling(unit, &child))
      count *= dwarf_dimension(unit, &child);
    if(depth == DWARF_TYPE_DEPTH || !peel(unit, dwarf_type_of(unit, &die), &die, NULL))
      return 0;
  }
  if(die.offset == 0)
    return 0;
  bool pointer = die.tag == DW_TAG_pointer_type || die.tag == DW_TAG_reference_type;
  return count * dwarf_number(unit, &die, DW_AT_byte_size, pointer ? POINTER_SIZE : 0);
}

static enum dwarf_kind
kind_of(uint32_t tag, uint32_t encoding)
{
  switch(tag) {
  case DW_TAG_base_type:
    if(encoding == DW_ATE_signed || encoding == DW_ATE_unsigned)
      return DWARF_INTEGER;
    if(encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char)
      return DWARF_CHAR;
    return encoding == DW_ATE_boolean ? DWARF_BOOL : DWARF_OTHER;
  case DW_TAG_enumeration_type:
    return DWARF_ENUM;
  case DW_TAG_pointer_type:
  case DW_TAG_reference_type:
    return DWARF_POINTER;
  case DW_TAG_structure_type:
  case DW_TAG_union_type:
  case DW_TAG_class_type:
    return DWARF_STRUCT;
  case DW_TAG_array_type:
    return DWARF_ARRAY;
  case DW_TAG_subroutine_type:
    return DWARF_FUNCTION;
  default:
    return DWARF_OTHER;
  }
}

bool
dwarf_type(struct dwarf_unit *unit, uint32_t entry, struct dwarf_type *type)
{
  struct dwarf_die die;
  *type = (struct dwarf_type){ .kind = DWARF_VOID };
  if(!peel(unit, entry, &die, &type->name))
    return false;
  if(die.offset == 0)
    return true;
  uint32_t encoding = dwarf_number(unit, &die, DW_AT_encoding, 0);
  type->kind = kind_of(die.tag, encoding);
  type->die = die.offset;
  type->size = size_of(unit, die);
  type->target = dwarf_type_of(unit, &die);
  type->incomplete = dwarf_number(unit, &die, DW_AT_declaration, 0);
  if(type->kind == DWARF_ENUM && type->target && peel(unit, type->target, &die, NULL) && die.offset)
    encoding = dwarf_number(unit, &die, DW_AT_encoding, encoding);
  type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
  return true;
}

static uint32_t
member_offset(struct dwarf_unit *unit, const struct dwarf_die *die)
{
  struct dwarf_value value;
  if(!dwarf_attribute(unit, die, DW_AT_data_member_location, &value))
    return 0;
  if(value.class != DWARF_BLOCK)
    return (uint32_t)value.number;
  struct cursor c = cursor_at(value.block, 0);  // version 2 writes "add N" as an expression
  return cursor_u8(&c) == DW_OP_plus_uconst ? cursor_uleb(&c) : 0;
}

bool
dwarf_field(struct dwarf_unit *unit, const struct dwarf_die *die, struct dwarf_field *field)
{
  if(die->tag != DW_TAG_member)
    return false;
  *field = (struct dwarf_field){
    .name = dwarf_name(unit, die),
    .type = dwarf_type_of(unit, die),
    .offset = member_offset(unit, die),
    .bit_size = dwarf_number(unit, die, DW_AT_bit_size, 0),
  };
  if(field->bit_size == 0)
    return true;
  uint32_t bits = field->offset * 8 + dwarf_number(unit, die, DW_AT_data_bit_offset, 0);
  struct dwarf_value from_top;  // the older way counts down from the top of a storage unit
  if(dwarf_attribute(unit, die, DW_AT_bit_offset, &from_top))
    bits += dwarf_number(unit, die, DW_AT_byte_size, 4) * 8 - (uint32_t)from_top.number -
            field->bit_size;
  field->offset = bits / 8;
  field->bit_offset = bits % 8;
  return true;
}

bool
dwarf_find_field(struct dwarf_unit *unit, const struct dwarf_type *type, const char *name,
                 struct dwarf_field *field)
{
  struct {
    uint32_t member, base;
  } outer[ANONYMOUS_DEPTH];
  uint32_t depth = 0, base = 0;
  struct dwarf_die die, inner;
  bool more = dwarf_child(unit, type->die, &die);
  while(more || depth > 0) {
    if(!more) {  // go on after the anonymous member that has just ended
      base = outer[--depth].base;
      more = dwarf_die(unit, outer[depth].member, &die) && dwarf_sibling(unit, &die);
      continue;
    }
    bool is_field = dwarf_field(unit, &die, field);
    if(is_field && field->name && strcmp(field->name, name) == 0) {
      field->offset += base;
      return true;
    }
    if(is_field && !field->name && depth < ANONYMOUS_DEPTH &&
       peel(unit, field->type, &inner, NULL)) {
      outer[depth].member = die.offset;
      outer[depth++].base = base;
      base += field->offset;
      more = dwarf_child(unit, inner.offset, &die);
    } else {
      more = dwarf_sibling(unit, &die);
    }
  }
  return false;
}

bool
dwarf_find_struct(struct dwarf_unit *unit, const struct dwarf *dwarf, const char *name,
                  struct dwarf_type *type)
{
  struct dwarf_die die;
  for(bool open = dwarf_open_unit(unit, dwarf, 0); open; open = dwarf_next_unit(unit)) {
    for(bool more = dwarf_child(unit, unit->root, &die); more; more = dwarf_sibling(unit, &die)) {
      if(kind_of(die.tag, 0) != DWARF_STRUCT && die.tag != DW_TAG_typedef)
        continue;
      const char *its_name = dwarf_name(unit, &die);
      if(its_name && strcmp(its_name, name) == 0 && dwarf_type(unit, die.offset, type) &&
         type->kind == DWARF_STRUCT && !type->incomplete) {
        dwarf_refuel(unit);
        return true;
      }
    }
  }
  return false;
}

static void
format_plain_type(struct sink *out, struct dwarf_unit *unit, const struct dwarf_die *die)
{
  const char *name = dwarf_name(unit, die);
  const char *keyword = die->tag == DW_TAG_structure_type     ? "struct "
                        : die->tag == DW_TAG_union_type       ? "union "
                        : die->tag == DW_TAG_enumeration_type ? "enum "
                                                              : "";
  format(out, "%s%s", keyword,
         die->tag == DW_TAG_subroutine_type ? "function"
         : name                             ? name
                                            : "{...}");
}

void
dwarf_format_type(struct sink *out, struct dwarf_unit *unit, uint32_t entry)
{
  // The stars and brackets are met from the outside in, and written from the inside out.
  uint32_t layers[DWARF_TYPE_DEPTH], count = 0;
  struct dwarf_die die, child;
  while(count < DWARF_TYPE_DEPTH && dwarf_die(unit, entry, &die) &&
        (is_qualifier(die.tag) || die.tag == DW_TAG_pointer_type || die.tag == DW_TAG_array_type)) {
    layers[count++] = entry;
    entry = dwarf_type_of(unit, &die);
  }
  if(dwarf_die(unit, entry, &die))
    format_plain_type(out, unit, &die);
  else
    format(out, entry == 0 ? "void" : "?");
  while(count > 0 && dwarf_die(unit, layers[--count], &die)) {
    if(die.tag == DW_TAG_pointer_type)
      format(out, "*");
    for(bool more = dwarf_child(unit, die.offset, &child); more; more = dwarf_sibling(unit, &child))
      format(out, "[%.0u]", (unsigned)dwarf_dimension(unit, &child));
  }
}
