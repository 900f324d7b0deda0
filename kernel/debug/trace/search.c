// search.c: searching a stack for callers, past a smashed frame or code with no unwind data.
//
// A stack is littered with the return addresses of calls that ended long ago. A word counts as a
// live one only if the unwind rules lead from it to the start of the thread, or through PROOF_LINKS
// different calls, and each call on the way can have called the function below it.
#include "kernel/debug/trace/search.h"

#include "kernel/mm/kstack.h"
#include "lib/dwarf/frames.h"
#include "lib/string.h"

enum { SEARCH_BYTES = 65536, PROOF_LINKS = 32, RIVAL_BYTES = 64 };
enum { CALL_DIRECT = 0xe8, CALL_DIRECT_SIZE = 5, CALL_INDIRECT = 0xff, LONGEST_CALL = 7 };

// The length of `call *OPERAND`, or 0 if code is something else.
static uint32_t
indirect_call_size(const uint8_t *code)
{
  uint32_t mode = code[1] >> 6, base = code[1] & 7;
  if(code[0] != CALL_INDIRECT || (code[1] >> 3 & 7) != 2)
    return 0;
  if(mode == 3)
    return 2;
  bool indexed = base == 4;
  if(indexed)
    base = code[2] & 7;
  return 2 + indexed + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

bool
follows_a_call(struct space *space, uint32_t address, uint32_t *target)
{
  uint8_t code[LONGEST_CALL + 1] = { 0 };
  const uint8_t *end = code + LONGEST_CALL;
  // The code may start less than LONGEST_CALL bytes back.
  uint32_t size = MIN(address - space->image->code_start, LONGEST_CALL);
  if(!dwarf_read(&space->memory, address - size, code + LONGEST_CALL - size, size))
    return false;
  bool direct = end[-CALL_DIRECT_SIZE] == CALL_DIRECT;
  *target = address + load32(end - 4);
  if(direct && image_has_code_at(space->image, *target))
    return true;
  *target = 0;
  for(uint32_t length = 2; length <= LONGEST_CALL; length++)
    if(indirect_call_size(end - length) == length)
      return true;
  return direct;
}

uint32_t
function_start(const struct image *image, uint32_t pc)
{
  struct dwarf_frames frames;
  struct dwarf_die die;
  struct elf_symbol symbol;
  uint32_t start;
  dwarf_frames_at(&frames, &image->dwarf, pc);
  if(frames.function && dwarf_die(&frames.unit, frames.function, &die) &&
     dwarf_entry_pc(&frames.unit, &die, &start))
    return start;
  return elf_symbol_at(&image->dwarf.elf, pc, &symbol) ? symbol.address : 0;
}

static bool
section_mentions(struct space *space, const char *name, uint32_t word)
{
  struct elf_section section;
  uint8_t piece[128];
  if(!elf_find_section(&space->image->dwarf.elf, name, &section))
    return false;
  for(uint32_t at = 0; at < section.size; at += sizeof(piece) - 3) {
    uint32_t size = MIN(sizeof(piece), section.size - at);
    if(!dwarf_read(&space->memory, section.addr + at, piece, size))
      return false;
    for(uint32_t i = 0; i + 4 <= size; i++)
      if(load32(piece + i) == word)
        return true;
  }
  return false;
}

// A call through a pointer reaches only a function whose address the program takes somewhere.
static bool
can_have_called(struct space *space, uint32_t target, uint32_t function)
{
  if(target)
    return target == function;
  return function == SOME_FUNCTION || section_mentions(space, ".rodata", function) ||
         section_mentions(space, ".data", function) || section_mentions(space, ".text", function);
}

// The frame that the word at slot would return to. A callee saves %ebp just under that word.
static bool
frame_at_slot(struct space *space, uint32_t slot, struct dwarf_regs *regs, uint32_t *target)
{
  *regs = (struct dwarf_regs){ .value[DW_ESP] = slot + 4, .known = 1U << DW_EIP | 1U << DW_ESP };
  struct unwind_rule rule;
  if(!space_word(space, slot, &regs->value[DW_EIP]) ||
     !image_has_code_at(space->image, dwarf_frame_pc(regs)) ||
     !follows_a_call(space, regs->value[DW_EIP], target) ||
     unwind_find_rule(&space->image->unwind, dwarf_frame_pc(regs), &rule) != UNWIND_OK)
    return false;
  if(rule.cfa_register != DW_ESP && space_word(space, slot - 4, &regs->value[DW_EBP]))
    regs->known |= 1U << DW_EBP;
  return true;
}

// A function's calls leave their return addresses at slightly different depths, as they push more
// or fewer arguments. Where two of them survive, there is no telling which is the live one.
static bool
has_rival(struct space *space, uint32_t esp, uint32_t cfa)
{
  for(uint32_t slot = esp; slot < esp + RIVAL_BYTES && slot < cfa - 4; slot += 4) {
    struct dwarf_regs rival;
    uint32_t target, its_cfa;
    if(frame_at_slot(space, slot, &rival, &target) &&
       unwind_step(&space->image->unwind, &space->memory, &rival, &its_cfa) == UNWIND_OK &&
       its_cfa == cfa)
      return true;
  }
  return false;
}

// Can the frame that regs are now in have called the function that holds callee_pc?
static bool
is_sound_link(struct space *space, const struct dwarf_regs *regs, uint32_t callee_pc)
{
  struct unwind_rule rule;
  uint32_t target;
  if(unwind_find_rule(&space->image->unwind, dwarf_frame_pc(regs), &rule) != UNWIND_OK)
    return false;
  if(regs->interrupted || (space->process && rule.signal_frame))
    return true;  // a trap is no call, and nor is the way into a signal handler
  return follows_a_call(space, regs->value[DW_EIP], &target) &&
         can_have_called(space, target, function_start(space->image, callee_pc));
}

// Only a trap from user mode leaves its frame, with %esp and %ss above, at the very top of a stack.
static bool
is_from_user(const struct dwarf_regs *regs, uint32_t cfa)
{
  return regs->interrupted && cfa + 8 == KSTACK_TOP(cfa);
}

struct link {
  uint32_t pc, return_address;
};

static bool
is_among(const struct link *links, int count, struct link link)
{
  for(int i = 0; i < count; i++)
    if(links[i].pc == link.pc && links[i].return_address == link.return_address)
      return true;
  return false;
}

// *doubted is the CFA of a frame that was seen to have rival return addresses, or 0. doubted is
// NULL if there is other evidence for this one. A dead recursion can be long and consistent, so
// a link that comes again adds nothing to the proof.
static bool
is_live(struct space *space, struct dwarf_regs regs, uint32_t *doubted)
{
  struct link links[PROOF_LINKS];
  for(int count = 0; count < PROOF_LINKS;) {
    uint32_t pc = dwarf_frame_pc(&regs), esp = regs.value[DW_ESP], cfa;
    enum unwind_status status = unwind_step(&space->image->unwind, &space->memory, &regs, &cfa);
    if(status != UNWIND_OK || space_out_of_time(space))
      return status == UNWIND_END;
    if(space->process ? regs.value[DW_EIP] == END_OF_USER_STACK : is_from_user(&regs, cfa))
      return true;
    struct link link = { pc, regs.value[DW_EIP] };
    if(is_among(links, count, link))
      continue;
    if(!is_sound_link(space, &regs, pc) || (doubted && count == 0 && cfa == *doubted))
      return false;
    if(doubted && has_rival(space, esp, cfa)) {
      // A trap frame is written in full, so a rival inside one came later and is not in doubt.
      if(!regs.interrupted)
        *doubted = cfa;
      return false;
    }
    links[count++] = link;
  }
  return true;
}

// A callee that makes no frame leaves %ebp as its caller had it.
static bool
is_live_with_same_ebp(struct space *space, struct dwarf_regs *caller, const struct dwarf_regs *regs,
                      uint32_t *doubted)
{
  struct dwarf_regs guess = *caller;
  guess.value[DW_EBP] = regs->value[DW_EBP];
  guess.known |= 1U << DW_EBP;
  if(!(regs->known & 1U << DW_EBP) || !is_live(space, guess, doubted))
    return false;
  *caller = guess;
  return true;
}

bool
search_for_caller(struct space *space, struct dwarf_regs *regs, uint32_t function, uint32_t *callee)
{
  uint32_t esp = regs->value[DW_ESP], word, doubted = 0;
  for(uint32_t slot = esp; slot - esp < SEARCH_BYTES; slot += 4) {
    struct dwarf_regs caller;
    if(!space_word(space, slot, &word) || space_out_of_time(space))
      return false;
    if(!frame_at_slot(space, slot, &caller, callee))
      continue;
    bool may_be_ours = function && can_have_called(space, *callee, function);
    bool has_frame = caller.known & 1U << DW_EBP;
    uint32_t *doubt = may_be_ours && *callee ? NULL : &doubted;
    // A caller with no frame may still need %ebp for one further up: gcc's main always has one.
    if((has_frame && may_be_ours && is_live_with_same_ebp(space, &caller, regs, NULL)) ||
       is_live(space, caller, doubt) ||
       (!has_frame && is_live_with_same_ebp(space, &caller, regs, doubt))) {
      *regs = caller;
      return true;
    }
  }
  return false;
}

bool
find_wild_call(struct space *space, struct dwarf_regs *regs)
{
  struct dwarf_regs caller;
  uint32_t target, word;
  if(!frame_at_slot(space, regs->value[DW_ESP], &caller, &target) || target)
    return false;
  // If the pointer led to memory, then that has been run, and may have changed any register.
  uint16_t intact =
      space_word(space, regs->value[DW_EIP], &word) ? caller.known : DW_PRESERVED_REGS;
  struct dwarf_regs guess = *regs;
  guess.value[DW_EIP] = caller.value[DW_EIP];
  guess.value[DW_ESP] = caller.value[DW_ESP];
  guess.known &= intact;
  guess.interrupted = false;
  if(!is_live(space, guess, NULL))
    return false;
  *regs = guess;
  return true;
}
