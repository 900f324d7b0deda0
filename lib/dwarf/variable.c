// variable.c: finds variables that have a fixed address, and the field at an offset in them.
#include "lib/dwarf/variable.h"

#include "lib/dwarf/form.h"
#include "lib/string.h"

static bool
fixed_address(struct dwarf_unit *unit, const struct dwarf_die *die, uint32_t *address)
{
  struct dwarf_value value;
  if(die->tag != DW_TAG_variable || !dwarf_attribute(unit, die, DW_AT_location, &value) ||
     value.class != DWARF_BLOCK)
    return false;
  struct cursor c = cursor_at(value.block, 0);
  uint32_t op = cursor_u8(&c);
  if(op == DW_OP_addr)
    *address = cursor_u32(&c);
  else if(op != DW_OP_addrx || !dwarf_indexed_address(unit, cursor_uleb(&c), address))
    return false;
  return cursor_left(&c) == 0 && !c.failed;
}

// Find the variable with a name, or if that is NULL, the one at *address. Static variables of
// functions lie deep in the tree, so this visits every entry.
static bool
search_unit(struct dwarf_unit *unit, const char *name, uint32_t *address, struct dwarf_die *die)
{
  for(bool more = dwarf_child(unit, unit->root, die); more; more = dwarf_next_die(unit, die)) {
    uint32_t its_address;
    if(!fixed_address(unit, die, &its_address))
      continue;
    const char *its_name = dwarf_name(unit, die);
    if(its_name && (name ? strcmp(its_name, name) == 0 : its_address == *address)) {
      *address = its_address;
      dwarf_refuel(unit);
      return true;
    }
  }
  return false;
}

static bool
search(struct dwarf_unit *unit, const struct dwarf *dwarf, const char *name, uint32_t *address,
       struct dwarf_die *die)
{
  for(bool open = dwarf_open_unit(unit, dwarf, 0); open; open = dwarf_next_unit(unit))
    if(search_unit(unit, name, address, die))
      return true;
  return false;
}

bool
dwarf_variable_in_unit(struct dwarf_unit *unit, const char *name, uint32_t *address, uint32_t *type)
{
  struct dwarf_die die;
  if(!search_unit(unit, name, address, &die))
    return false;
  *type = dwarf_type_of(unit, &die);
  return true;
}

bool
dwarf_find_variable(struct dwarf_unit *unit, const struct dwarf *dwarf, const char *name,
                    uint32_t *address, uint32_t *type)
{
  struct dwarf_die die;
  if(!search(unit, dwarf, name, address, &die))
    return false;
  *type = dwarf_type_of(unit, &die);
  return true;
}

// The bytes to be named, within the object of some type that has been named so far.
struct part {
  uint32_t type, offset, size;
};

static bool
enter_field(struct sink *out, struct dwarf_unit *unit, const struct dwarf_type *type,
            struct part *part)
{
  struct dwarf_die die;
  struct dwarf_field field;
  struct dwarf_type field_type;
  for(bool more = dwarf_child(unit, type->die, &die); more; more = dwarf_sibling(unit, &die)) {
    // Bit-fields share their bytes, so an address cannot tell them apart.
    if(!dwarf_field(unit, &die, &field) || field.bit_size != 0 || field.offset > part->offset ||
       !dwarf_type(unit, field.type, &field_type) ||
       (uint64_t)part->offset - field.offset + part->size > field_type.size)
      continue;
    if(field.name)
      format(out, ".%s", field.name);
    part->type = field.type;
    part->offset -= field.offset;
    return true;
  }
  return false;
}

static bool
enter_element(struct sink *out, struct dwarf_unit *unit, const struct dwarf_type *type,
              struct part *part)
{
  struct dwarf_die die;
  uint32_t stride = type->size;
  for(bool more = dwarf_child(unit, type->die, &die); more; more = dwarf_sibling(unit, &die)) {
    uint32_t length = dwarf_dimension(unit, &die);
    stride = length ? stride / length : 0;
    if(stride == 0 || (uint64_t)(part->offset % stride) + part->size > stride)
      return false;
    format(out, "[%u]", (unsigned)(part->offset / stride));
    part->offset %= stride;
  }
  part->type = type->target;
  return true;
}

// Try the entry that was found last time, and then its unit, before all the others.
static bool
search_near(struct dwarf_unit *unit, const struct dwarf *dwarf, uint32_t address, uint32_t *near,
            struct dwarf_die *die)
{
  uint32_t its_address;
  bool found = *near && dwarf_open_unit_of(unit, dwarf, *near) &&
               ((dwarf_die(unit, *near, die) && fixed_address(unit, die, &its_address) &&
                 its_address == address) ||
                search_unit(unit, NULL, &address, die));
  if(!found && !search(unit, dwarf, NULL, &address, die))
    return false;
  *near = die->offset;
  return true;
}

bool
dwarf_format_variable(struct sink *out, const struct dwarf *dwarf, uint32_t address, uint32_t size)
{
  uint32_t near = 0;
  return dwarf_format_variable_near(out, dwarf, address, size, &near);
}

bool
dwarf_format_variable_near(struct sink *out, const struct dwarf *dwarf, uint32_t address,
                           uint32_t size, uint32_t *near)
{
  struct elf_symbol symbol;
  if(!elf_symbol_at(&dwarf->elf, address, &symbol) || symbol.type != STT_OBJECT)
    return false;
  struct dwarf_unit unit;
  struct dwarf_die die;
  struct part part = { .offset = address - symbol.address, .size = MAX(size, 1) };
  if(search_near(&unit, dwarf, symbol.address, near, &die)) {
    symbol.name = dwarf_name(&unit, &die);
    part.type = dwarf_type_of(&unit, &die);
  }
  format(out, "%s", symbol.name);

  struct dwarf_type type;
  for(uint32_t depth = 0; depth < DWARF_TYPE_DEPTH && dwarf_type(&unit, part.type, &type); depth++)
    if(!(type.kind == DWARF_STRUCT && enter_field(out, &unit, &type, &part)) &&
       !(type.kind == DWARF_ARRAY && enter_element(out, &unit, &type, &part)))
      break;
  if(part.offset != 0)
    format(out, "+%u", (unsigned)part.offset);
  return true;
}
