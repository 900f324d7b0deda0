// trampoline.c: the table of generated code, and gcc's trampolines. A slot belongs to whoever
// sets its start, and readers ignore it while its size is 0.
#include "kernel/debug/trace/trampoline.h"

#include "lib/string.h"

const struct unwind_rule rule_at_entry = {
  .cfa_register = DW_ESP,
  .cfa_operand = 4,
  .how[DW_EIP] = UNWIND_AT_OFFSET,
  .operand[DW_EIP] = -4,
};

static struct generated {
  const void *start;
  size_t size;
  generated_rule_fn *rule;
  char name[GENERATED_NAME_SIZE];
} table[GENERATED_CODE_MAX];

#define for_each_slot(slot) for(struct generated *slot = table; slot < table + NELEM(table); slot++)

bool
generated_code_add(const char *name, const void *start, size_t size, generated_rule_fn *rule)
{
  for_each_slot(slot)
  {
    if(__sync_bool_compare_and_swap(&slot->start, NULL, start)) {
      slot->rule = rule;
      safestrcpy(slot->name, name, sizeof(slot->name));
      __atomic_store_n(&slot->size, size, __ATOMIC_RELEASE);
      return true;
    }
  }
  return false;
}

void
generated_code_remove(const void *start)
{
  for_each_slot(slot)
  {
    if(slot->start == start) {
      __atomic_store_n(&slot->size, 0, __ATOMIC_RELEASE);
      __atomic_store_n(&slot->start, NULL, __ATOMIC_RELEASE);
    }
  }
}

const char *
generated_code_at(uint32_t pc, struct unwind_rule *rule)
{
  for_each_slot(slot)
  {
    size_t size = __atomic_load_n(&slot->size, __ATOMIC_ACQUIRE);
    uint32_t offset = pc - (uintptr_t)slot->start;
    if(offset < size) {
      generated_rule_fn *adjust = slot->rule;
      *rule = rule_at_entry;
      if(adjust)
        adjust(offset, rule);
      return slot->name;
    }
  }
  return NULL;
}

uint32_t
nested_trampoline_target(struct space *space, uint32_t pc)
{
  enum { MOV_TO_ECX = 0xb9, JMP = 0xe9, INSTRUCTION_SIZE = 5 };
  struct PACKED {
    uint8_t mov;
    uint32_t static_chain;
    uint8_t jmp;
    uint32_t distance;
  } code;
  for(uint32_t offset = 0; offset < sizeof(code); offset += INSTRUCTION_SIZE) {
    if(dwarf_read(&space->memory, pc - offset, &code, sizeof(code)) && code.mov == MOV_TO_ECX &&
       code.jmp == JMP) {
      uint32_t target = pc - offset + sizeof(code) + code.distance;
      if(image_has_code_at(space->image, target))
        return target;
    }
  }
  return 0;
}
