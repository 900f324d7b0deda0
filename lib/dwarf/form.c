// form.c: reads the value of an attribute, in whichever form the compiler stored it.
//
// Addresses and offsets are four bytes long: i386 has no use for 64-bit DWARF.
#include "lib/dwarf/form.h"

#define V DWARF_VARYING
// clang-format off
const uint8_t dwarf_form_sizes[DWARF_SIZED_FORMS] = {
  [0] = V,                    [2] = V,                    // not assigned
  [DW_FORM_addr] = 4,         [DW_FORM_addrx] = V,        [DW_FORM_addrx1] = 1,
  [DW_FORM_addrx2] = 2,       [DW_FORM_addrx3] = 3,       [DW_FORM_addrx4] = 4,
  [DW_FORM_block] = V,        [DW_FORM_block1] = V,       [DW_FORM_block2] = V,
  [DW_FORM_block4] = V,       [DW_FORM_exprloc] = V,      [DW_FORM_indirect] = V,
  [DW_FORM_data1] = 1,        [DW_FORM_data2] = 2,        [DW_FORM_data4] = 4,
  [DW_FORM_data8] = 8,        [DW_FORM_data16] = 16,      [DW_FORM_implicit_const] = 0,
  [DW_FORM_sdata] = V,        [DW_FORM_udata] = V,
  [DW_FORM_flag] = 1,         [DW_FORM_flag_present] = 0,
  [DW_FORM_string] = V,       [DW_FORM_strp] = 4,         [DW_FORM_line_strp] = 4,
  [DW_FORM_strp_sup] = 4,     [DW_FORM_strx] = V,         [DW_FORM_strx1] = 1,
  [DW_FORM_strx2] = 2,        [DW_FORM_strx3] = 3,        [DW_FORM_strx4] = 4,
  [DW_FORM_ref1] = 1,         [DW_FORM_ref2] = 2,         [DW_FORM_ref4] = 4,
  [DW_FORM_ref8] = 8,         [DW_FORM_ref_udata] = V,    [DW_FORM_ref_addr] = 4,
  [DW_FORM_ref_sig8] = 8,     [DW_FORM_ref_sup4] = 4,     [DW_FORM_ref_sup8] = 8,
  [DW_FORM_sec_offset] = 4,   [DW_FORM_loclistx] = V,     [DW_FORM_rnglistx] = V,
};
// clang-format on

// Word number index of the table that starts at base in a section.
static bool
table_entry(struct bytes section, uint32_t base, uint32_t index, uint32_t *word)
{
  if(base > section.size || index >= (section.size - base) / 4)
    return false;
  *word = load32(section.data + base + (size_t)index * 4);
  return true;
}

bool
dwarf_indexed_address(const struct dwarf_unit *unit, uint32_t index, uint32_t *address)
{
  return table_entry(unit->dwarf->addr, unit->addr_base, index, address);
}

static void
set_string(struct dwarf_value *value, const char *string)
{
  value->class = string ? DWARF_STRING : DWARF_UNUSABLE;
  value->string = string;
}

static void
set_list(struct dwarf_value *value, struct bytes section, uint32_t base)
{
  uint32_t offset = 0;
  bool found = table_entry(section, base, (uint32_t)value->number, &offset);
  value->class = found ? DWARF_OFFSET : DWARF_UNUSABLE;
  value->number = base + offset;
}

// Nearly every form starts with a number: the value itself, an index, an offset or a length.
static uint64_t
read_number(struct cursor *c, uint32_t form)
{
  uint32_t size = dwarf_form_size(form);
  if(size == 4)
    return cursor_u32(c);
  if(size != DWARF_VARYING)
    return cursor_number(c, size);
  switch(form) {
  case DW_FORM_block1:
    return cursor_u8(c);
  case DW_FORM_block2:
    return cursor_u16(c);
  case DW_FORM_block4:
  case DW_FORM_GNU_ref_alt:
  case DW_FORM_GNU_strp_alt:
    return cursor_u32(c);
  case DW_FORM_sdata:
  case DW_FORM_udata:
    return cursor_leb64(c, form == DW_FORM_sdata);
  case DW_FORM_block:
  case DW_FORM_exprloc:
  case DW_FORM_ref_udata:
  case DW_FORM_strx:
  case DW_FORM_addrx:
  case DW_FORM_loclistx:
  case DW_FORM_rnglistx:
  case DW_FORM_GNU_addr_index:
  case DW_FORM_GNU_str_index:
    return cursor_uleb(c);
  default:
    return cursor_fail(c);
  }
}

// Say what the number that was read means.
static void
interpret(const struct dwarf_unit *unit, struct cursor *c, uint32_t form, struct dwarf_value *value)
{
  const struct dwarf *dwarf = unit->dwarf;
  uint32_t number = (uint32_t)value->number;
  switch(form) {
  case DW_FORM_flag_present:
    value->number = 1;
    value->class = DWARF_CONSTANT;
    break;
  case DW_FORM_flag:
  case DW_FORM_data1:
  case DW_FORM_data2:
  case DW_FORM_data4:
  case DW_FORM_data8:
  case DW_FORM_sdata:
  case DW_FORM_udata:
    value->class = DWARF_CONSTANT;
    break;
  case DW_FORM_addr:
    value->class = DWARF_ADDRESS;
    break;
  case DW_FORM_addrx:
  case DW_FORM_addrx1 ... DW_FORM_addrx4:
    value->class = dwarf_indexed_address(unit, number, &number) ? DWARF_ADDRESS : DWARF_UNUSABLE;
    value->number = number;
    break;
  case DW_FORM_ref1 ... DW_FORM_ref_udata:
    value->number = unit->start + number;
    value->class = DWARF_REFERENCE;
    break;
  case DW_FORM_ref_addr:
    value->class = DWARF_REFERENCE;
    break;
  case DW_FORM_sec_offset:
    value->class = DWARF_OFFSET;
    break;
  case DW_FORM_loclistx:
    set_list(value, dwarf->loclists, unit->loclists_base);
    break;
  case DW_FORM_rnglistx:
    set_list(value, dwarf->rnglists, unit->rnglists_base);
    break;
  case DW_FORM_strp:
    set_string(value, elf_string(dwarf->str, number));
    break;
  case DW_FORM_line_strp:
    set_string(value, elf_string(dwarf->line_str, number));
    break;
  case DW_FORM_strx:
  case DW_FORM_strx1 ... DW_FORM_strx4:
    if(table_entry(dwarf->str_offsets, unit->str_offsets_base, number, &number))
      set_string(value, elf_string(dwarf->str, number));
    break;
  case DW_FORM_block:
  case DW_FORM_block1:
  case DW_FORM_block2:
  case DW_FORM_block4:
  case DW_FORM_exprloc:
    value->block = cursor_bytes(c, number);
    value->class = DWARF_BLOCK;
    break;
  default:
    break;
  }
}

void
dwarf_read_form(struct dwarf_unit *unit, struct cursor *c, uint32_t form, struct dwarf_value *value)
{
  if(form == DW_FORM_indirect)
    form = cursor_uleb(c);
  value->class = DWARF_UNUSABLE;
  value->number = 0;
  if(form == DW_FORM_string) {
    uint32_t before = cursor_left(c);
    set_string(value, cursor_string(c));
    dwarf_burn(unit, (before - cursor_left(c)) / 8);
  } else {
    value->number = read_number(c, form);
    interpret(unit, c, form, value);
  }
  if(c->failed && form != DW_FORM_flag_present)  // which can lie at the very end
    value->class = DWARF_UNUSABLE;
}

void
dwarf_skip_varying_form(struct dwarf_unit *unit, struct cursor *c, uint32_t form)
{
  struct dwarf_value unused;
  if(form == DW_FORM_exprloc)
    cursor_skip(c, cursor_uleb(c));
  else if(dwarf_form_is_leb(form))
    cursor_uleb(c);
  else  // slower, as it works out what the value means
    dwarf_read_form(unit, c, form, &unused);
}

void
dwarf_read_attribute(struct dwarf_unit *unit, struct dwarf_attributes *each,
                     struct dwarf_value *value)
{
  if(each->form == DW_FORM_implicit_const)
    *value = (struct dwarf_value){ .class = DWARF_CONSTANT, .number = each->implicit_const };
  else
    dwarf_read_form(unit, &each->values, each->form, value);
}
