// die.c: walks a unit's tree of entries, and reads their attributes.
//
// An entry is an abbreviation code and then bare values. The abbreviation, in .debug_abbrev, gives
// the tag and each value's name and form. Children follow their parent, and a zero ends them. Most
// of a look-up is spent in stepping over entries, so the index of abbreviations notes what makes
// that quick.
#include "lib/dwarf/form.h"

#define MAX_ORIGINS 8  // links followed from an entry to the one that it completes

enum {
  HAS_CHILDREN = 1,
  HAS_CODE = 2,
  ENDS_IN_SIBLING = 4,  // its last four bytes say where its children end, as gcc has it
};

enum varying { NO_VALUE, A_NUMBER, A_BLOCK };

#define BEFORE_MAX 7

static enum varying
how_it_varies(uint32_t form)
{
  if(form == DW_FORM_exprloc)
    return A_BLOCK;
  return dwarf_form_is_leb(form) ? A_NUMBER : NO_VALUE;
}

// Read the abbreviation at c, after its code.
static HOT bool
summarize(struct dwarf_unit *unit, struct cursor *c, struct dwarf_abbrev *abbrev)
{
  uint32_t offset = cursor_offset(c, unit->dwarf->abbrev) - unit->abbrevs;
  uint32_t size = 0, before = 0, left = cursor_left(c);
  enum varying varying = NO_VALUE;
  cursor_uleb(c);
  uint32_t flags = cursor_u8(c) ? HAS_CHILDREN : 0;
  for(uint32_t name, form; (form = dwarf_read_spec(c, &name)) != 0;) {
    uint32_t form_size = dwarf_form_size(form);
    if(unlikely(form_size == DWARF_VARYING) && !varying && size <= BEFORE_MAX &&
       how_it_varies(form)) {
      varying = how_it_varies(form);
      before = size;
      size = form_size = 0;
    }
    size += form_size;
    if(unlikely(form == DW_FORM_implicit_const))
      cursor_sleb(c);
    else if(unlikely(name == DW_AT_low_pc || name == DW_AT_ranges))
      flags |= HAS_CODE;
    else if(unlikely(name == DW_AT_sibling) && form == DW_FORM_ref4 && cursor_left(c) > 0 &&
            *c->at == 0)
      flags |= ENDS_IN_SIBLING;
  }
  *abbrev =
      (struct dwarf_abbrev){ (uint16_t)offset, MIN(size, DWARF_VARYING), flags, varying, before };
  return dwarf_burn(unit, (left - cursor_left(c)) / 2) && !c->failed && offset <= UINT16_MAX;
}

// Compilers number abbreviations 1, 2, 3..., and the index grows for as long as that holds.
static NOINLINE bool
scan_for_abbrev(struct dwarf_unit *unit, uint32_t wanted, struct dwarf_abbrev *abbrev)
{
  struct cursor c = cursor_at(unit->dwarf->abbrev, unit->abbrev_next);
  for(bool in_order = true;;) {
    uint32_t code = cursor_uleb(&c);
    if(code == 0 || !summarize(unit, &c, abbrev))
      return false;
    in_order = in_order && code == unit->abbrev_count + 1 && code <= DWARF_QUICK_ABBREVS;
    if(in_order) {
      unit->abbrev[unit->abbrev_count++] = *abbrev;
      unit->abbrev_next = cursor_offset(&c, unit->dwarf->abbrev);
    }
    if(code == wanted)
      return true;
  }
}

// Returns NULL if there is none. The answer may be kept in *spare.
static HOT const struct dwarf_abbrev *
find_abbrev(struct dwarf_unit *unit, uint32_t code, struct dwarf_abbrev *spare)
{
  if(likely(code - 1 < unit->abbrev_count))
    return &unit->abbrev[code - 1];
  return code != 0 && scan_for_abbrev(unit, code, spare) ? spare : NULL;
}

// Returns where the values that start at `at` end, or NULL.
static NOINLINE const uint8_t *
skip_varying_values(struct dwarf_unit *unit, const uint8_t *at, const uint8_t *end,
                    const struct dwarf_abbrev *abbrev)
{
  struct cursor c = { at, end, false };
  struct cursor specs = cursor_at(unit->dwarf->abbrev, unit->abbrevs + abbrev->offset);
  uint32_t before = cursor_left(&specs);
  cursor_uleb(&specs);
  cursor_u8(&specs);
  for(uint32_t name, form; (form = dwarf_read_spec(&specs, &name)) != 0;) {
    if(form == DW_FORM_implicit_const)
      cursor_sleb(&specs);
    else
      dwarf_skip_form(unit, &c, form);
  }
  return dwarf_burn(unit, (before - cursor_left(&specs)) / 2) && !c.failed ? c.at : NULL;
}

static HOT void
skip_values(struct dwarf_unit *unit, struct cursor *c, const struct dwarf_abbrev *abbrev)
{
  if(unlikely(abbrev->size == DWARF_VARYING)) {
    c->at = skip_varying_values(unit, c->at, c->end, abbrev);
    if(!c->at)
      cursor_fail(c);
    return;
  }
  if(abbrev->varying != NO_VALUE) {
    cursor_skip(c, abbrev->before);
    uint32_t number = cursor_uleb(c);
    if(abbrev->varying == A_BLOCK)
      cursor_skip(c, number);
  }
  cursor_skip(c, abbrev->size);
}

// The offset of the first later sibling of an entry that has all of some flags, or else 0.
static uint32_t
find_sibling(struct dwarf_unit *unit, uint32_t entry, uint32_t wanted_flags)
{
  struct cursor c = dwarf_cursor_in_unit(unit, entry);
  const uint8_t *first = c.at;
  struct dwarf_abbrev spare;
  for(uint32_t depth = 0; c.at != c.end && dwarf_burn(unit, 1);) {
    const uint8_t *start = c.at;
    uint32_t code = cursor_uleb(&c);
    if(code == 0) {
      if(depth-- == 0)
        break;
      continue;
    }
    const struct dwarf_abbrev *abbrev = find_abbrev(unit, code, &spare);
    if(!abbrev)
      break;
    if(depth == 0 && (abbrev->flags & wanted_flags) == wanted_flags && start != first)
      return (uint32_t)(start - unit->dwarf->info.data);
    skip_values(unit, &c, abbrev);
    if(!(abbrev->flags & HAS_CHILDREN))
      continue;
    if((abbrev->flags & ENDS_IN_SIBLING) && !c.failed)  // a link that leads back fails to skip
      cursor_skip(&c, unit->start + load32(c.at - 4) - cursor_offset(&c, unit->dwarf->info));
    else
      depth++;
  }
  return 0;
}

// The offset of whatever follows an entry's attributes, or else 0.
static uint32_t
skip_entry(struct dwarf_unit *unit, uint32_t entry, bool *has_children)
{
  struct cursor c = dwarf_cursor_in_unit(unit, entry);
  struct dwarf_abbrev spare;
  const struct dwarf_abbrev *abbrev = find_abbrev(unit, cursor_uleb(&c), &spare);
  if(!abbrev || entry < unit->root)
    return 0;
  *has_children = abbrev->flags & HAS_CHILDREN;
  skip_values(unit, &c, abbrev);
  return c.failed ? 0 : cursor_offset(&c, unit->dwarf->info);
}

bool
dwarf_die(struct dwarf_unit *unit, uint32_t offset, struct dwarf_die *die)
{
  if(offset < unit->root || !dwarf_burn(unit, 1))
    return false;
  struct cursor c = dwarf_cursor_in_unit(unit, offset);
  struct dwarf_abbrev spare;
  const struct dwarf_abbrev *abbrev = find_abbrev(unit, cursor_uleb(&c), &spare);
  if(!abbrev)
    return false;
  struct cursor specs = cursor_at(unit->dwarf->abbrev, unit->abbrevs + abbrev->offset);
  die->offset = offset;
  die->tag = cursor_uleb(&specs);
  die->has_children = cursor_u8(&specs);
  die->has_code = abbrev->flags & HAS_CODE;
  die->specs = cursor_offset(&specs, unit->dwarf->abbrev);
  die->values = cursor_offset(&c, unit->dwarf->info);
  return true;
}

bool
dwarf_child(struct dwarf_unit *unit, uint32_t parent, struct dwarf_die *child)
{
  bool has_children = false;
  uint32_t next = skip_entry(unit, parent, &has_children);
  return has_children && dwarf_die(unit, next, child);
}

bool
dwarf_sibling(struct dwarf_unit *unit, struct dwarf_die *die)
{
  return dwarf_die(unit, find_sibling(unit, die->offset, 0), die);
}

bool
dwarf_next_die(struct dwarf_unit *unit, struct dwarf_die *die)
{
  bool has_children;
  uint32_t next = skip_entry(unit, die->offset, &has_children);
  while(next >= unit->root && next < unit->end && unit->dwarf->info.data[next] == 0 &&
        dwarf_burn(unit, 1))
    next++;
  return dwarf_die(unit, next, die);
}

bool
dwarf_child_at(struct dwarf_unit *unit, uint32_t parent, uint32_t pc, struct dwarf_die *child)
{
  bool more = dwarf_child(unit, parent, child);
  while(more && !dwarf_covers(unit, child, pc))
    more = dwarf_die(unit, find_sibling(unit, child->offset, HAS_CODE), child);
  return more;
}

bool
dwarf_attribute(struct dwarf_unit *unit, const struct dwarf_die *die, uint32_t name,
                struct dwarf_value *value)
{
  struct dwarf_attributes each;
  dwarf_attributes_of(unit, die, &each);
  while(dwarf_next_attribute(unit, &each)) {
    if(each.name == name) {
      dwarf_read_attribute(unit, &each, value);
      return value->class != DWARF_UNUSABLE;
    }
    dwarf_skip_form(unit, &each.values, each.form);
  }
  return false;
}

bool
dwarf_inherited(struct dwarf_unit *unit, const struct dwarf_die *die, uint32_t name,
                struct dwarf_value *value)
{
  uint32_t home = unit->start;
  struct dwarf_die origin = *die;
  bool found = false;
  for(uint32_t links = 0; links < MAX_ORIGINS; links++) {
    found = dwarf_attribute(unit, &origin, name, value);
    if(found || !(dwarf_attribute(unit, &origin, DW_AT_abstract_origin, value) ||
                  dwarf_attribute(unit, &origin, DW_AT_specification, value)))
      break;
    // After link-time optimisation, the origin can lie in another unit.
    uint32_t offset = (uint32_t)value->number;
    if(!dwarf_move_to_unit_of(unit, offset) || !dwarf_die(unit, offset, &origin))
      break;
  }
  dwarf_move_to_unit_of(unit, home);
  return found;
}

uint32_t
dwarf_number(struct dwarf_unit *unit, const struct dwarf_die *die, uint32_t name,
             uint32_t otherwise)
{
  struct dwarf_value value;
  if(!dwarf_attribute(unit, die, name, &value) || value.class == DWARF_STRING ||
     value.class == DWARF_BLOCK)
    return otherwise;
  return (uint32_t)value.number;
}

const char *
dwarf_name(struct dwarf_unit *unit, const struct dwarf_die *die)
{
  struct dwarf_value value;
  bool found = dwarf_inherited(unit, die, DW_AT_name, &value) && value.class == DWARF_STRING;
  return found ? value.string : NULL;
}
