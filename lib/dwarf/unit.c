// unit.c: opens compilation units, and finds the one for an address.
//
// No section holds a sorted table of units. But a linker lays out code in the order in which it
// lays out debug data, so the units are nearly sorted as they stand, and a binary search among them
// nearly always succeeds. When it fails, as for code moved to .text.unlikely, a scan decides.
#include "lib/dwarf/form.h"

#define BASE_FUEL (1U << 18)
#define FUEL_PER_BYTE 4

void
dwarf_refuel(struct dwarf_unit *unit)
{
  const struct dwarf *dwarf = unit->dwarf;
  uint64_t fuel = BASE_FUEL + FUEL_PER_BYTE * ((uint64_t)dwarf->info.size + dwarf->line.size);
  unit->fuel = (uint32_t)MIN(fuel, UINT32_MAX);
}

static void
begin(struct dwarf_unit *unit, const struct dwarf *dwarf)
{
  unit->dwarf = dwarf;
  unit->start = unit->root = unit->end = 0;
  dwarf_refuel(unit);
}

// The root entry says where the unit's tables start in other sections.
static void
read_bases(struct dwarf_unit *unit, const struct dwarf_die *root)
{
  unit->addr_base = unit->str_offsets_base = unit->rnglists_base = unit->loclists_base = 0;
  struct dwarf_attributes each;
  dwarf_attributes_of(unit, root, &each);
  while(dwarf_next_attribute(unit, &each)) {
    uint32_t *base = each.name == DW_AT_addr_base          ? &unit->addr_base
                     : each.name == DW_AT_str_offsets_base ? &unit->str_offsets_base
                     : each.name == DW_AT_rnglists_base    ? &unit->rnglists_base
                     : each.name == DW_AT_loclists_base    ? &unit->loclists_base
                                                           : NULL;
    if(base && each.form == DW_FORM_sec_offset)
      *base = cursor_u32(&each.values);
    else
      dwarf_skip_form(unit, &each.values, each.form);
  }
  unit->base_address = dwarf_number(unit, root, DW_AT_low_pc, 0);  // this may need addr_base
}

// Open the unit at start. Even if that fails, unit->end is where the next one would be.
static bool
load(struct dwarf_unit *unit, uint32_t start, struct dwarf_die *root)
{
  struct bytes info = unit->dwarf->info;
  unit->start = unit->root = unit->end = info.size;
  if(start >= info.size)
    return false;
  unit->root = unit->end = dwarf_record_end(info, start);

  struct cursor c = dwarf_cursor_in_unit(unit, start + 4);
  uint32_t type = DW_UT_compile, address_size;
  unit->version = cursor_u16(&c);
  if(unit->version >= 5) {
    type = cursor_u8(&c);
    address_size = cursor_u8(&c);
    unit->abbrevs = cursor_u32(&c);
  } else {
    unit->abbrevs = cursor_u32(&c);
    address_size = cursor_u8(&c);
  }
  if(type == DW_UT_skeleton)  // from -gsplit-dwarf: only its lines are in this file
    cursor_skip(&c, 8);
  if(c.failed || unit->version < 2 || unit->version > 5 || address_size != 4 ||
     (type != DW_UT_compile && type != DW_UT_partial && type != DW_UT_skeleton))
    return false;

  unit->start = start;
  unit->root = cursor_offset(&c, info);
  unit->abbrev_count = 0;
  unit->abbrev_next = unit->abbrevs;
  unit->addr_base = 0;
  if(!dwarf_die(unit, unit->root, root)) {
    unit->start = unit->root = unit->end;
    return false;
  }
  read_bases(unit, root);
  return true;
}

bool
dwarf_next_unit(struct dwarf_unit *unit)
{
  struct dwarf_die root;
  while(unit->end < unit->dwarf->info.size && dwarf_burn(unit, 1))
    if(load(unit, unit->end, &root))
      return true;
  return false;
}

bool
dwarf_open_unit(struct dwarf_unit *unit, const struct dwarf *dwarf, uint32_t offset)
{
  begin(unit, dwarf);
  unit->end = offset;
  return dwarf_next_unit(unit);
}

// The start of the record that holds an offset. from is the start of some record before it.
static uint32_t
record_holding(struct dwarf_unit *unit, struct bytes chain, const uint32_t *landmarks,
               uint32_t from, uint32_t offset)
{
  uint32_t at = MAX(from, landmarks[offset / dwarf_landmark_spacing(chain)]), hops = 0;
  for(uint32_t end; (end = dwarf_record_end(chain, at)) <= offset; at = end)
    hops++;
  dwarf_burn(unit, hops);
  return at;
}

bool
dwarf_move_to_unit_of(struct dwarf_unit *unit, uint32_t offset)
{
  const struct dwarf *dwarf = unit->dwarf;
  struct dwarf_die root;
  if(offset >= unit->start && offset < unit->end)
    return true;
  return offset < dwarf->info.size && unit->fuel > 0 &&
         load(unit, record_holding(unit, dwarf->info, dwarf->info_landmarks, 0, offset), &root);
}

bool
dwarf_open_unit_of(struct dwarf_unit *unit, const struct dwarf *dwarf, uint32_t entry)
{
  begin(unit, dwarf);
  return dwarf_move_to_unit_of(unit, entry);
}

enum verdict { FOUND, LOOK_BEFORE, LOOK_AFTER, NO_CODE };

// Compare pc with the code of the record at start. If it is FOUND, its unit is open.
typedef enum verdict probe_fn(struct dwarf_unit *unit, uint32_t start, uint32_t pc);

static enum verdict
probe_unit(struct dwarf_unit *unit, uint32_t start, uint32_t pc)
{
  struct dwarf_die root;
  bool has_code = false;
  uint32_t first = 0;
  if(load(unit, start, &root) && dwarf_search_code(unit, &root, pc, &has_code, &first))
    return FOUND;
  return !has_code ? NO_CODE : pc < first ? LOOK_BEFORE : LOOK_AFTER;
}

// A record of .debug_aranges names a unit and lists its code, as addresses and lengths.
static enum verdict
probe_aranges(struct dwarf_unit *unit, uint32_t start, uint32_t pc)
{
  enum { UNIT_OFFSET = 6, HEADER_SIZE = 16, PAIR_SIZE = 8 };
  const struct dwarf *dwarf = unit->dwarf;
  const uint8_t *record = dwarf->aranges.data + start;
  uint32_t size = dwarf_record_end(dwarf->aranges, start) - start;
  enum verdict verdict = NO_CODE;
  for(uint32_t at = HEADER_SIZE; at + PAIR_SIZE <= size; at += PAIR_SIZE) {
    uint32_t low = load32(record + at), length = load32(record + at + 4);
    if(length == 0 || !dwarf_kept(dwarf, low))
      continue;
    struct dwarf_die root;
    if(pc - low < length)
      return load(unit, load32(record + UNIT_OFFSET), &root) ? FOUND : NO_CODE;
    if(verdict == NO_CODE)
      verdict = pc < low ? LOOK_BEFORE : LOOK_AFTER;
  }
  return verdict;
}

static bool
bisect(struct dwarf_unit *unit, struct bytes chain, const uint32_t *landmarks, probe_fn *probe,
       uint32_t pc)
{
  for(uint32_t low = 0, high = chain.size; low < high;) {
    uint32_t middle = record_holding(unit, chain, landmarks, low, low + (high - low) / 2);
    uint32_t next = middle;
    enum verdict verdict = NO_CODE;
    for(; verdict == NO_CODE && next < high; next = dwarf_record_end(chain, next))
      verdict = dwarf_burn(unit, 1) ? probe(unit, next, pc) : LOOK_BEFORE;
    if(verdict == FOUND)
      return true;
    if(verdict == LOOK_AFTER)
      low = next;
    else
      high = middle;
  }
  return false;
}

static bool
scan(struct dwarf_unit *unit, struct bytes chain, probe_fn *probe, uint32_t pc)
{
  for(uint32_t at = 0; at < chain.size && dwarf_burn(unit, 1); at = dwarf_record_end(chain, at))
    if(probe(unit, at, pc) == FOUND)
      return true;
  return false;
}

static bool
is_code(const struct elf *elf, uint32_t address)
{
  struct elf_section section;
  return elf_section_at(elf, address, &section) && (section.flags & SHF_EXECINSTR);
}

// .debug_aranges is the quicker to read, but clang leaves its C files out of it.
bool
dwarf_open_unit_at(struct dwarf_unit *unit, const struct dwarf *dwarf, uint32_t pc)
{
  begin(unit, dwarf);
  return bisect(unit, dwarf->aranges, dwarf->aranges_landmarks, probe_aranges, pc) ||
         scan(unit, dwarf->aranges, probe_aranges, pc) ||
         (is_code(&dwarf->elf, pc) &&
          (bisect(unit, dwarf->info, dwarf->info_landmarks, probe_unit, pc) ||
           scan(unit, dwarf->info, probe_unit, pc)));
}
