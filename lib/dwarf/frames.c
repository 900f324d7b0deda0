// frames.c: finds the function at an address and the calls inlined into it there.
//
// The entries that cover an address form a path down the unit's tree. The line table gives the
// place in the innermost frame. Each inlined call's entry gives the place in the frame around it.
#include "lib/dwarf/frames.h"

// The function that holds pc, or 0. It is a child of the root, unless it is a nested function or
// in a C++ namespace, and then only a search of every entry finds it.
static uint32_t
find_function(struct dwarf_unit *unit, uint32_t pc)
{
  struct dwarf_die die;
  if(dwarf_child_at(unit, unit->root, pc, &die) && die.tag == DW_TAG_subprogram)
    return die.offset;
  for(bool more = dwarf_child(unit, unit->root, &die); more; more = dwarf_next_die(unit, &die))
    if(die.tag == DW_TAG_subprogram && dwarf_covers(unit, &die, pc))
      return die.offset;
  return 0;
}

// Note the frames from the function inward, at most limit of them. Returns how many.
static uint32_t
descend(struct dwarf_frames *frames, uint32_t limit)
{
  struct dwarf_die die = { .offset = frames->function };
  uint32_t depth = 1;
  frames->scope[0] = frames->function;
  while(depth < limit && dwarf_child_at(&frames->unit, die.offset, frames->pc, &die))
    if(die.tag == DW_TAG_inlined_subroutine)
      frames->scope[depth++ % DWARF_SCOPES] = die.offset;
  return depth;
}

static bool
is_in_open_unit(struct dwarf_frames *frames, const struct dwarf *dwarf, uint32_t pc)
{
  struct dwarf_unit *unit = &frames->unit;
  struct dwarf_die root;
  if(!frames->has_unit || unit->dwarf != dwarf)
    return false;
  dwarf_refuel(unit);
  return dwarf_die(unit, unit->root, &root) && dwarf_covers(unit, &root, pc);
}

void
dwarf_frames_at(struct dwarf_frames *frames, const struct dwarf *dwarf, uint32_t pc)
{
  frames->has_unit = false;
  dwarf_frames_again(frames, dwarf, pc);
}

void
dwarf_frames_again(struct dwarf_frames *frames, const struct dwarf *dwarf, uint32_t pc)
{
  frames->pc = pc;
  frames->has_unit =
      is_in_open_unit(frames, dwarf, pc) || dwarf_open_unit_at(&frames->unit, dwarf, pc);
  frames->function = frames->has_unit ? find_function(&frames->unit, pc) : 0;
  frames->scope[0] = 0;
  frames->left = frames->depth = frames->function ? descend(frames, UINT32_MAX) : 1;
}

static void
find_call_site(struct dwarf_unit *unit, uint32_t inlined_call, struct dwarf_place *place)
{
  struct dwarf_die die;
  if(!dwarf_die(unit, inlined_call, &die))
    return;
  place->line = dwarf_number(unit, &die, DW_AT_call_line, 0);
  place->column = dwarf_number(unit, &die, DW_AT_call_column, 0);
  dwarf_file_path(unit, dwarf_number(unit, &die, DW_AT_call_file, UINT32_MAX), &place->path);
}

bool
dwarf_next_frame(struct dwarf_frames *frames, struct dwarf_frame *frame)
{
  if(frames->left == 0)
    return false;
  struct dwarf_unit *unit = &frames->unit;
  uint32_t given = frames->depth - frames->left, level = --frames->left;
  *frame = (struct dwarf_frame){ .inlined = level > 0 };

  if(given > 0)
    find_call_site(unit, frames->scope[(level + 1) % DWARF_SCOPES], &frame->place);
  else if(frames->has_unit)
    dwarf_line_at(unit, frames->pc, &frame->place);

  if(given > 0 && given % DWARF_SCOPES == 0)  // the ring held only the frames inside this one
    descend(frames, level + 1);
  frame->die = frames->scope[level % DWARF_SCOPES];

  struct dwarf_die die;
  struct elf_symbol symbol;
  if(frame->die && dwarf_die(unit, frame->die, &die))
    frame->function = dwarf_name(unit, &die);
  if(!frame->function && level == 0 && elf_symbol_at(&unit->dwarf->elf, frames->pc, &symbol))
    frame->function = symbol.name;
  return true;
}
