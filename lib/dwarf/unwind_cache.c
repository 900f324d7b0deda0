// unwind_cache.c: unwind steps from a cache of one-word rules.
#include "lib/dwarf/unwind_cache.h"

#define FOLLOWED_REGS (1U << DW_EIP | 1U << DW_ESP | 1U << DW_EBP)

static HOT struct unwind_cached *
slot_for(struct unwind_cache *cache, uint32_t return_address)
{
  // Multiplying by 2^32 over the golden ratio spreads near addresses over the high bits.
  return &cache->slot[(return_address * 0x9e3779b1U >> 16) % UNWIND_CACHE_SLOTS];
}

// Whether a slot can say all that the rule says of the registers that we follow.
static bool
fits_slot(const struct unwind_rule *rule)
{
  int32_t ebp_offset = rule->operand[DW_EBP];
  bool ebp_saved =
      rule->how[DW_EBP] == UNWIND_AT_OFFSET && ebp_offset < -4 && ebp_offset >= INT8_MIN;
  return (rule->cfa_register == DW_ESP || rule->cfa_register == DW_EBP) && rule->cfa_operand > 0 &&
         (uint32_t)rule->cfa_operand <= UINT16_MAX && !rule->signal_frame &&
         rule->how[DW_EIP] == UNWIND_AT_OFFSET && rule->operand[DW_EIP] == -4 &&
         rule->how[DW_ESP] == UNWIND_UNSPECIFIED &&
         (rule->how[DW_EBP] == UNWIND_UNSPECIFIED || ebp_saved);
}

static NOINLINE enum unwind_status
step_and_remember(const struct unwind_table *table, struct unwind_cache *cache,
                  struct dwarf_memory *memory, struct dwarf_regs *regs)
{
  struct unwind_rule rule;
  enum unwind_status status = unwind_find_rule(table, dwarf_frame_pc(regs), &rule);
  if(status != UNWIND_OK)
    return status;
  if(fits_slot(&rule)) {
    uint32_t key = dwarf_frame_pc(regs) + 1;
    *slot_for(cache, key) = (struct unwind_cached){
      .return_address = key,
      .cfa_offset = (uint16_t)rule.cfa_operand,
      .cfa_register = rule.cfa_register,
      .ebp_offset = (int8_t)(rule.how[DW_EBP] == UNWIND_AT_OFFSET ? rule.operand[DW_EBP] : 0),
    };
  }
  uint32_t cfa;
  return unwind_apply(table, &rule, memory, regs, &cfa);
}

enum unwind_status
unwind_step_cached(const struct unwind_table *table, struct unwind_cache *cache,
                   struct dwarf_memory *memory, struct dwarf_regs *regs)
{
  // An interrupted pc has the rule of a call that returns to the byte after it.
  uint32_t key = dwarf_frame_pc(regs) + 1;
  const struct unwind_cached *slot = slot_for(cache, key);
  if(likely(slot->return_address == key && slot->cfa_offset != 0 &&
            (regs->known & FOLLOWED_REGS) == FOLLOWED_REGS)) {
    uint32_t cfa = regs->value[slot->cfa_register] + slot->cfa_offset;
    uint32_t depth = slot->ebp_offset ? (uint32_t)-slot->ebp_offset : 4;  // of the lowest slot
    uint32_t top = cfa - memory->window_address;
    if(likely(top <= memory->window_size && top >= depth && cfa - depth >= regs->value[DW_ESP])) {
      regs->value[DW_EIP] = load32(memory->window + top - 4);
      if(slot->ebp_offset)
        regs->value[DW_EBP] = load32(memory->window + top - depth);
      regs->value[DW_ESP] = cfa;
      regs->known = FOLLOWED_REGS;
      regs->interrupted = false;
      return UNWIND_OK;
    }
  }
  return step_and_remember(table, cache, memory, regs);  // which also says what went wrong
}
