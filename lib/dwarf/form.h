// form.h: what the readers of .debug_info share: records, fuel, attribute values and range lists.
// Only lib/dwarf/ includes it.
#pragma once

#include "lib/dwarf/cursor.h"
#include "lib/dwarf/die.h"

// Where the record at offset, which starts with its length, ends. At most chain.size.
static HOT uint32_t
dwarf_record_end(struct bytes chain, uint32_t offset)
{
  uint32_t left = chain.size - offset;
  if(unlikely(left < 4 || load32(chain.data + offset) > left - 4))
    return chain.size;
  return offset + 4 + load32(chain.data + offset);
}

static inline uint32_t
dwarf_landmark_spacing(struct bytes chain)
{
  return chain.size / DWARF_LANDMARKS + 1;
}

// Pay for some steps of work. Returns false once the fuel has run out.
static HOT bool
dwarf_burn(struct dwarf_unit *unit, uint32_t steps)
{
  if(unlikely(steps >= unit->fuel)) {
    unit->fuel = 0;
    return false;
  }
  unit->fuel -= steps;
  return true;
}

// Whether the linker kept the code that is said to start at address.
static HOT bool
dwarf_kept(const struct dwarf *dwarf, uint32_t address)
{
  return address != 0 || dwarf->code_at_zero;
}

#define DWARF_VARYING 0xff
#define DWARF_SIZED_FORMS (DW_FORM_addrx4 + 1)

// How many bytes a value of each form takes, or DWARF_VARYING.
extern const uint8_t dwarf_form_sizes[DWARF_SIZED_FORMS];

static HOT uint32_t
dwarf_form_size(uint32_t form)
{
  return likely(form < DWARF_SIZED_FORMS) ? dwarf_form_sizes[form] : DWARF_VARYING;
}

// Whether a value is just one LEB128 number.
static HOT bool
dwarf_form_is_leb(uint32_t form)
{
  return form == DW_FORM_udata || form == DW_FORM_sdata || form == DW_FORM_addrx ||
         form == DW_FORM_loclistx || form == DW_FORM_rnglistx || form == DW_FORM_strx ||
         form == DW_FORM_ref_udata;
}

// Read a value of any form but DW_FORM_implicit_const, following indexes into other sections.
void dwarf_read_form(struct dwarf_unit *unit, struct cursor *c, uint32_t form,
                     struct dwarf_value *value);

void dwarf_skip_varying_form(struct dwarf_unit *unit, struct cursor *c, uint32_t form);

static HOT void
dwarf_skip_form(struct dwarf_unit *unit, struct cursor *c, uint32_t form)
{
  uint32_t size = dwarf_form_size(form);
  if(likely(size != DWARF_VARYING))
    cursor_skip(c, size);
  else
    dwarf_skip_varying_form(unit, c, form);
}

// Read one attribute's name from an abbreviation, and return its form, which is 0 after the last.
static HOT uint32_t
dwarf_read_spec(struct cursor *specs, uint32_t *name)
{
  if(likely(cursor_left(specs) >= 2 && (specs->at[0] | specs->at[1]) < 0x80)) {
    specs->at += 2;
    *name = specs->at[-2];
    return specs->at[-1];
  }
  *name = cursor_uleb(specs);
  return cursor_uleb(specs);
}

// Entry number index of the unit's table in .debug_addr.
bool dwarf_indexed_address(const struct dwarf_unit *unit, uint32_t index, uint32_t *address);

// Goes through an entry's attributes. The names and forms are in .debug_abbrev, and the values
// in .debug_info. After each dwarf_next_attribute, the caller reads or skips the value.
struct dwarf_attributes {
  struct cursor specs, values;
  uint32_t name, form;
  uint64_t implicit_const;  // the value, if that is the form
};

static HOT struct cursor
dwarf_cursor_in_unit(const struct dwarf_unit *unit, uint32_t offset)
{
  return cursor_at((struct bytes){ unit->dwarf->info.data, unit->end }, offset);
}

static HOT void
dwarf_attributes_of(const struct dwarf_unit *unit, const struct dwarf_die *die,
                    struct dwarf_attributes *each)
{
  each->specs = cursor_at(unit->dwarf->abbrev, die->specs);
  each->values = dwarf_cursor_in_unit(unit, die->values);
  each->implicit_const = 0;
}

static HOT bool
dwarf_next_attribute(struct dwarf_unit *unit, struct dwarf_attributes *each)
{
  each->form = dwarf_read_spec(&each->specs, &each->name);
  if(each->form == DW_FORM_implicit_const)
    each->implicit_const = cursor_leb64(&each->specs, true);
  return each->form != 0 && dwarf_burn(unit, 1);
}

void dwarf_read_attribute(struct dwarf_unit *unit, struct dwarf_attributes *each,
                          struct dwarf_value *value);

// Goes through a list of address ranges. In a location list, each comes with an expression.
struct dwarf_ranges {
  struct cursor list;
  bool locations;
  uint32_t base;
  uint32_t low, high;  // of the current range, which does not include high
  struct bytes expression;
};

void dwarf_open_ranges(const struct dwarf_unit *unit, uint32_t offset, bool locations,
                       struct dwarf_ranges *ranges);
bool dwarf_next_range(struct dwarf_unit *unit, struct dwarf_ranges *ranges);

// Like dwarf_covers, and sets *first to where the entry's first range starts, if it has one.
bool dwarf_search_code(struct dwarf_unit *unit, const struct dwarf_die *die, uint32_t pc,
                       bool *has_code, uint32_t *first);

// Make *unit the unit that holds an offset in .debug_info, with the fuel that is left.
bool dwarf_move_to_unit_of(struct dwarf_unit *unit, uint32_t offset);
