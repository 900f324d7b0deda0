// ranges.c: which addresses an entry covers, and the lists of ranges and of locations.
#include "lib/dwarf/form.h"

void
dwarf_open_ranges(const struct dwarf_unit *unit, uint32_t offset, bool locations,
                  struct dwarf_ranges *ranges)
{
  const struct dwarf *dwarf = unit->dwarf;
  const struct bytes *section = locations ? &dwarf->loclists : &dwarf->rnglists;
  if(unit->version < 5)
    section = locations ? &dwarf->loc : &dwarf->ranges;
  ranges->list = cursor_at(*section, offset);
  ranges->locations = locations;
  ranges->base = unit->base_address;
}

enum entry { A_RANGE, NO_RANGE, END_OF_LIST };

// Before version 5, a list is pairs of offsets from the base address.
static enum entry
read_pair(struct dwarf_ranges *ranges)
{
  uint32_t low = cursor_u32(&ranges->list), high = cursor_u32(&ranges->list);
  if(low == 0 && high == 0)
    return END_OF_LIST;
  if(low == UINT32_MAX) {
    ranges->base = high;
    return NO_RANGE;
  }
  ranges->low = ranges->base + low;
  ranges->high = ranges->base + high;
  if(ranges->locations)
    ranges->expression = cursor_bytes(&ranges->list, cursor_u16(&ranges->list));
  return A_RANGE;
}

static uint32_t
read_indexed(const struct dwarf_unit *unit, struct cursor *list)
{
  uint32_t address;
  return dwarf_indexed_address(unit, cursor_uleb(list), &address) ? address : cursor_fail(list);
}

static enum entry
read_tagged(const struct dwarf_unit *unit, struct dwarf_ranges *ranges)
{
  struct cursor *list = &ranges->list;
  uint32_t kind = cursor_u8(list);
  if(!ranges->locations && kind >= DW_LLE_default_location)
    kind++;
  switch(kind) {
  case DW_LLE_offset_pair:
    ranges->low = ranges->base + cursor_uleb(list);
    ranges->high = ranges->base + cursor_uleb(list);
    break;
  case DW_LLE_base_address:
    ranges->base = cursor_u32(list);
    return NO_RANGE;
  case DW_LLE_base_addressx:
    ranges->base = read_indexed(unit, list);
    return NO_RANGE;
  case DW_LLE_start_end:
    ranges->low = cursor_u32(list);
    ranges->high = cursor_u32(list);
    break;
  case DW_LLE_startx_endx:
    ranges->low = read_indexed(unit, list);
    ranges->high = read_indexed(unit, list);
    break;
  case DW_LLE_start_length:
    ranges->low = cursor_u32(list);
    ranges->high = ranges->low + cursor_uleb(list);
    break;
  case DW_LLE_startx_length:
    ranges->low = read_indexed(unit, list);
    ranges->high = ranges->low + cursor_uleb(list);
    break;
  case DW_LLE_default_location:  // passed over: we would rather know nothing than guess
    ranges->low = ranges->high = 0;
    break;
  case DW_LLE_GNU_view_pair:
    cursor_uleb(list);
    cursor_uleb(list);
    return NO_RANGE;
  default:
    return END_OF_LIST;
  }
  if(ranges->locations)
    ranges->expression = cursor_bytes(list, cursor_uleb(list));
  return A_RANGE;
}

bool
dwarf_next_range(struct dwarf_unit *unit, struct dwarf_ranges *ranges)
{
  while(dwarf_burn(unit, 1)) {
    enum entry entry = unit->version < 5 ? read_pair(ranges) : read_tagged(unit, ranges);
    if(entry == END_OF_LIST || ranges->list.failed)
      break;
    if(entry == A_RANGE && ranges->low < ranges->high && dwarf_kept(unit->dwarf, ranges->low))
      return true;
  }
  return false;
}

static bool
search_list(struct dwarf_unit *unit, uint32_t offset, uint32_t pc, bool *has_code, uint32_t *first)
{
  struct dwarf_ranges ranges;
  dwarf_open_ranges(unit, offset, false, &ranges);
  while(dwarf_next_range(unit, &ranges)) {
    if(!*has_code)
      *first = ranges.low;
    *has_code = true;
    if(pc >= ranges.low && pc < ranges.high)
      return true;
  }
  return false;
}

bool
dwarf_search_code(struct dwarf_unit *unit, const struct dwarf_die *die, uint32_t pc, bool *has_code,
                  uint32_t *first)
{
  *has_code = false;
  if(!die->has_code)
    return false;
  struct dwarf_attributes each;
  struct dwarf_value value;
  bool has_low = false, has_high = false, high_is_size = false;
  uint32_t low = 0, high = 0;
  dwarf_attributes_of(unit, die, &each);
  while(!(has_low && has_high) && dwarf_next_attribute(unit, &each)) {
    if(each.name != DW_AT_low_pc && each.name != DW_AT_high_pc && each.name != DW_AT_ranges) {
      dwarf_skip_form(unit, &each.values, each.form);
      continue;
    }
    dwarf_read_attribute(unit, &each, &value);
    if(value.class == DWARF_UNUSABLE)
      return false;
    if(each.name == DW_AT_ranges)
      return search_list(unit, (uint32_t)value.number, pc, has_code, first);
    if(each.name == DW_AT_low_pc) {
      has_low = true;
      low = (uint32_t)value.number;
    } else {
      has_high = true;
      high = (uint32_t)value.number;
      high_is_size = value.class == DWARF_CONSTANT;
    }
  }
  if(high_is_size)
    high += low;
  *has_code = has_low && has_high && low < high && dwarf_kept(unit->dwarf, low);
  *first = low;
  return *has_code && pc >= low && pc < high;
}

bool
dwarf_covers(struct dwarf_unit *unit, const struct dwarf_die *die, uint32_t pc)
{
  bool has_code;
  uint32_t first;
  return dwarf_search_code(unit, die, pc, &has_code, &first);
}

// gcc moves a function's cold part away, often to a lower address, but lists the entry first.
bool
dwarf_entry_pc(struct dwarf_unit *unit, const struct dwarf_die *die, uint32_t *pc)
{
  bool has_code;
  dwarf_search_code(unit, die, 0, &has_code, pc);
  return has_code;
}
