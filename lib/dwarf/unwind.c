// unwind.c: applies an unwind rule to a frame's registers, to get its caller's.
#include "lib/dwarf/unwind.h"

#include "lib/dwarf/expression.h"

#define PUSHED_REGS (DW_PRESERVED_REGS & ~(1U << DW_ESP))

// Run the expression at an offset in .eh_frame. cfa, unless NULL, starts on its stack.
static NOINLINE enum unwind_status
evaluate(const struct unwind_table *table, uint32_t offset, struct dwarf_memory *memory,
         const struct dwarf_regs *regs, const uint32_t *cfa, uint32_t *result)
{
  if(!table)
    return UNWIND_BAD_TABLE;
  struct cursor code = cursor_at(table->frames, offset);
  cursor_limit(&code, cursor_uleb(&code));
  struct dwarf_context context = { .regs = regs, .memory = memory };
  struct dwarf_location location;
  switch(dwarf_evaluate(&code, &context, cfa, &location)) {
  case DWARF_EVALUATED:
    *result = location.number;
    return location.kind == DWARF_IN_MEMORY ? UNWIND_OK : UNWIND_BAD_TABLE;
  case DWARF_UNAVAILABLE:
    return UNWIND_LOST_REGISTER;
  case DWARF_UNREADABLE:
    return UNWIND_BAD_MEMORY;
  default:
    return UNWIND_BAD_TABLE;
  }
}

static enum unwind_status
copy_register(const struct dwarf_regs *regs, uint32_t number, uint32_t *value)
{
  if(!dwarf_reg_known(regs, number))
    return UNWIND_LOST_REGISTER;
  *value = regs->value[number];
  return UNWIND_OK;
}

static enum unwind_status
load(struct dwarf_memory *memory, uint32_t address, uint32_t *value)
{
  return dwarf_read(memory, address, value, sizeof(*value)) ? UNWIND_OK : UNWIND_BAD_MEMORY;
}

// In an epilogue, clang goes on saying that a register is saved after it has been popped. By
// then the register is right and its slot, just under %esp, is not: an interrupt overwrites it.
static bool
already_popped(const struct dwarf_regs *regs, uint32_t number, uint32_t slot)
{
  return regs->interrupted && number != DW_EIP && dwarf_reg_known(regs, DW_ESP) &&
         regs->value[DW_ESP] - slot - 1 < 4 * DW_NREGS;
}

// The caller's value of one register.
static enum unwind_status
recover(const struct unwind_table *table, const struct unwind_rule *rule, uint32_t number,
        struct dwarf_memory *memory, const struct dwarf_regs *regs, uint32_t cfa, uint32_t *value)
{
  uint32_t operand = (uint32_t)rule->operand[number];
  switch(rule->how[number]) {
  case UNWIND_AT_OFFSET:
    if(already_popped(regs, number, cfa + operand))
      return copy_register(regs, number, value);
    return load(memory, cfa + operand, value);
  case UNWIND_IS_OFFSET:
    *value = cfa + operand;
    return UNWIND_OK;
  case UNWIND_SAME:
    return copy_register(regs, number, value);
  case UNWIND_IN_REGISTER:
    return copy_register(regs, operand, value);
  case UNWIND_IS_EXPRESSION:
    return evaluate(table, operand, memory, regs, &cfa, value);
  case UNWIND_AT_EXPRESSION: {
    enum unwind_status status = evaluate(table, operand, memory, regs, &cfa, value);
    return status == UNWIND_OK ? load(memory, *value, value) : status;
  }
  default:
    return number == DW_EIP ? UNWIND_END : UNWIND_LOST_REGISTER;
  }
}

static enum unwind_status
find_cfa(const struct unwind_table *table, const struct unwind_rule *rule,
         struct dwarf_memory *memory, const struct dwarf_regs *regs, uint32_t *cfa)
{
  if(rule->cfa_register == UNWIND_CFA_EXPRESSION)
    return evaluate(table, rule->cfa_expression, memory, regs, NULL, cfa);
  enum unwind_status status = copy_register(regs, rule->cfa_register, cfa);
  if(status == UNWIND_OK)
    *cfa += (uint32_t)rule->cfa_operand;
  return status;
}

// Stacks grow down, so a caller's frame lies above. It can be level with this one only where
// the return address has been popped into a register, and then the pc must change.
static bool
made_progress(const struct dwarf_regs *regs, const struct dwarf_regs *caller)
{
  if(caller->value[DW_ESP] > regs->value[DW_ESP] || !dwarf_reg_known(regs, DW_ESP))
    return true;
  if(caller->value[DW_ESP] == regs->value[DW_ESP])
    return caller->value[DW_EIP] != regs->value[DW_EIP] && regs->interrupted;
  return caller->interrupted;  // a trap or a signal may have changed stacks
}

static NOINLINE enum unwind_status
apply_any(const struct unwind_table *table, const struct unwind_rule *rule,
          struct dwarf_memory *memory, struct dwarf_regs *regs, uint32_t *cfa)
{
  bool outermost = rule->how[DW_EIP] == UNWIND_UNDEFINED || rule->how[DW_EIP] == UNWIND_UNSPECIFIED;
  enum unwind_status status = find_cfa(table, rule, memory, regs, cfa);
  if(status != UNWIND_OK)
    *cfa = 0;
  if(outermost || status != UNWIND_OK)
    return outermost ? UNWIND_END : status;

  struct dwarf_regs caller;
  copy_words(&caller, regs, sizeof(caller));
  caller.known = (regs->known & DW_PRESERVED_REGS) | 1U << DW_ESP;
  caller.value[DW_ESP] = *cfa;
  caller.interrupted = rule->signal_frame;
  for(uint32_t number = 0; number < DW_NREGS; number++) {
    if(rule->how[number] == UNWIND_UNSPECIFIED)
      continue;
    status = recover(table, rule, number, memory, regs, *cfa, &caller.value[number]);
    if(status == UNWIND_OK)
      caller.known |= 1U << number;
    else if(number == DW_EIP)
      return status;
    else
      caller.known &= ~(1U << number);  // which stops the trace only if a later rule needs it
  }

  if(!made_progress(regs, &caller))
    return UNWIND_NO_PROGRESS;
  copy_words(regs, &caller, sizeof(caller));
  return UNWIND_OK;
}

// A short cut for what compiled code does at a call: the return address and at most four
// registers are pushed just under the CFA, and one read fetches them all. It takes half the time
// of apply_any. Returns false, and leaves *regs alone, for any other frame.
static HOT bool
apply_usual(const struct unwind_rule *rule, struct dwarf_memory *memory, struct dwarf_regs *regs,
            uint32_t *cfa)
{
  uint8_t pushed[5 * 4];
  if(regs->interrupted || rule->signal_frame || rule->how[DW_EIP] != UNWIND_AT_OFFSET ||
     !dwarf_reg_known(regs, rule->cfa_register))
    return false;
#pragma GCC unroll 9
  for(uint32_t n = 0; n < DW_NREGS; n++)
    if(rule->how[n] != UNWIND_UNSPECIFIED &&
       (!(PUSHED_REGS >> n & 1) || rule->how[n] != UNWIND_AT_OFFSET ||
        (uint32_t)rule->operand[n] + (uint32_t)sizeof(pushed) > sizeof(pushed) - 4))
      return false;
  uint32_t top = regs->value[rule->cfa_register] + (uint32_t)rule->cfa_operand;
  if(top <= regs->value[DW_ESP] ||
     !dwarf_read(memory, top - sizeof(pushed), pushed, sizeof(pushed)))
    return false;

  uint32_t known = (regs->known & DW_PRESERVED_REGS) | 1U << DW_ESP;
#pragma GCC unroll 9
  for(uint32_t n = 0; n < DW_NREGS; n++) {
    if((PUSHED_REGS >> n & 1) && rule->how[n] != UNWIND_UNSPECIFIED) {
      regs->value[n] = load32(pushed + sizeof(pushed) + rule->operand[n]);
      known |= 1U << n;
    }
  }
  regs->known = known;
  regs->value[DW_ESP] = *cfa = top;
  return true;
}

enum unwind_status
unwind_apply(const struct unwind_table *table, const struct unwind_rule *rule,
             struct dwarf_memory *memory, struct dwarf_regs *regs, uint32_t *cfa)
{
  return apply_usual(rule, memory, regs, cfa) ? UNWIND_OK
                                              : apply_any(table, rule, memory, regs, cfa);
}

// The attribute inlines unwind_apply.
__attribute__((flatten)) enum unwind_status
unwind_step(const struct unwind_table *table, struct dwarf_memory *memory, struct dwarf_regs *regs,
            uint32_t *cfa)
{
  struct unwind_rule rule;
  enum unwind_status status = unwind_find_rule(table, dwarf_frame_pc(regs), &rule);
  if(likely(status == UNWIND_OK))
    return unwind_apply(table, &rule, memory, regs, cfa);
  *cfa = 0;
  return status;
}

const char *
unwind_status_text(enum unwind_status status)
{
  static const char *const texts[] = {
    [UNWIND_OK] = "it could go on",
    [UNWIND_END] = "this is the outermost frame",
    [UNWIND_NO_RULE] = "this address has no unwind data",
    [UNWIND_BAD_TABLE] = "the unwind data is damaged",
    [UNWIND_BAD_MEMORY] = "the stack cannot be read",
    [UNWIND_LOST_REGISTER] = "a register that leads to the caller is lost",
    [UNWIND_NO_PROGRESS] = "the next frame is not above this one (is the stack smashed?)",
  };
  return texts[status];
}
