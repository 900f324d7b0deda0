// cfi.c: runs call frame instructions.
//
// They describe a table with a row for each address and a column for each register. Each one
// either edits the current row or moves it to a later address, so the row for a pc is what
// stands when the next move would pass that pc.
#include "lib/dwarf/cfi.h"

// Registers that we do not follow, such as the floating-point ones, are passed over.
static HOT void
set_column(struct unwind_rule *rule, uint32_t column, enum unwind_how how, uint32_t operand)
{
  if(column < DW_NREGS) {
    rule->how[column] = how;
    rule->operand[column] = (int32_t)operand;
  }
}

static HOT void
restore_column(struct unwind_rule *rule, uint32_t column, const struct unwind_cie *cie)
{
  if(column < DW_NREGS)
    set_column(rule, column, cie->initial.how[column], (uint32_t)cie->initial.operand[column]);
}

static HOT void
set_cfa_register(struct unwind_rule *rule, uint32_t number)
{
  rule->cfa_register = MIN(number, DW_NREGS);  // a register that is never known
}

// Move the row on, unless that would pass the pc.
static HOT bool
advance(uint32_t *ahead, uint32_t distance)
{
  if(distance > *ahead)
    return false;
  *ahead -= distance;
  return true;
}

// Step over an expression, and return its offset.
static uint32_t
skip_expression(const struct unwind_table *table, struct cursor *code)
{
  uint32_t offset = cursor_offset(code, table->frames);
  cursor_skip(code, cursor_uleb(code));
  return offset;
}

// The instructions that name a column and say how to recover it.
static void
edit_column(const struct unwind_table *table, const struct unwind_cie *cie, struct cursor *code,
            uint32_t op, struct unwind_rule *rule)
{
  uint32_t column = cursor_uleb(code);
  switch(op) {
  case DW_CFA_offset_extended:
    set_column(rule, column, UNWIND_AT_OFFSET, cursor_uleb(code) * cie->data_align);
    break;
  case DW_CFA_offset_extended_sf:
    set_column(rule, column, UNWIND_AT_OFFSET, cursor_sleb(code) * cie->data_align);
    break;
  case DW_CFA_GNU_negative_offset_extended:
    set_column(rule, column, UNWIND_AT_OFFSET, -cursor_uleb(code) * cie->data_align);
    break;
  case DW_CFA_val_offset:
    set_column(rule, column, UNWIND_IS_OFFSET, cursor_uleb(code) * cie->data_align);
    break;
  case DW_CFA_val_offset_sf:
    set_column(rule, column, UNWIND_IS_OFFSET, cursor_sleb(code) * cie->data_align);
    break;
  case DW_CFA_restore_extended:
    restore_column(rule, column, cie);
    break;
  case DW_CFA_undefined:
    set_column(rule, column, UNWIND_UNDEFINED, 0);
    break;
  case DW_CFA_same_value:
    set_column(rule, column, UNWIND_SAME, 0);
    break;
  case DW_CFA_register:
    set_column(rule, column, UNWIND_IN_REGISTER, cursor_uleb(code));
    break;
  case DW_CFA_expression:
    set_column(rule, column, UNWIND_AT_EXPRESSION, skip_expression(table, code));
    break;
  case DW_CFA_val_expression:
    set_column(rule, column, UNWIND_IS_EXPRESSION, skip_expression(table, code));
    break;
  default:
    cursor_fail(code);
  }
}

// What the rare instructions need, apart from the row itself.
struct run {
  const struct unwind_table *table;
  const struct unwind_cie *cie;
  uint32_t function, pc;
  uint32_t ahead;  // how far pc lies beyond the current row, in units of the code alignment
};

// Any instruction that compilers seldom use. Returns false if it moves the row past pc.
static NOINLINE bool
run_rare(struct run *run, struct cursor *code, uint32_t op, struct unwind_rule *rule)
{
  const struct unwind_cie *cie = run->cie;
  uint32_t number;
  switch(op) {
  case DW_CFA_advance_loc4:
    return advance(&run->ahead, cursor_u32(code));
  case DW_CFA_set_loc:
    number = cfi_read_pointer(run->table, code, cie->pointer_encoding, run->function);
    run->ahead = (run->pc - number) / cie->code_align;
    return number <= run->pc;
  case DW_CFA_def_cfa_sf:
    set_cfa_register(rule, cursor_uleb(code));
    rule->cfa_operand = (int32_t)(cursor_sleb(code) * cie->data_align);
    break;
  case DW_CFA_def_cfa_offset_sf:
    rule->cfa_operand = (int32_t)(cursor_sleb(code) * cie->data_align);
    break;
  case DW_CFA_def_cfa_expression:
    rule->cfa_register = UNWIND_CFA_EXPRESSION;
    rule->cfa_expression = skip_expression(run->table, code);
    break;
  case DW_CFA_offset ... DW_CFA_restore - 1:  // of a register that we do not follow
  case DW_CFA_GNU_args_size:                  // matters only to exception handlers
    cursor_uleb(code);
    break;
  default:
    edit_column(run->table, cie, code, op, rule);
  }
  return true;
}

// With frame pointers, nearly every FDE opens with the five instructions that describe
// "push %ebp; mov %esp,%ebp". Run them as one.
static HOT void
run_usual_prologue(const struct unwind_cie *cie, struct cursor *code, uint32_t *ahead,
                   struct unwind_rule *rule)
{
  // The first is an advance, by more than 1 if the function starts with room for a probe.
  static const uint8_t rest[7] = {
    DW_CFA_def_cfa_offset,   8,      DW_CFA_offset | DW_EBP, 2, DW_CFA_advance_loc | 2,
    DW_CFA_def_cfa_register, DW_EBP,
  };
  const uint8_t *at = code->at;
  if(cursor_left(code) > sizeof(rest) && load32(at + 1) == load32(rest) &&
     load32(at + 4) == load32(rest + 3) && (uint32_t)at[0] - DW_CFA_advance_loc < 0x40 &&
     advance(ahead, at[0] - DW_CFA_advance_loc + 2)) {
    code->at += 1 + sizeof(rest);
    rule->cfa_register = DW_EBP;
    rule->cfa_operand = 8;
    set_column(rule, DW_EBP, UNWIND_AT_OFFSET, 2 * cie->data_align);
  }
}

// gcc wraps each early return in DW_CFA_remember_state and DW_CFA_restore_state. If pc lies past
// the return, what is between them comes to nothing. Returns what follows them, or else NULL.
static HOT const uint8_t *
skip_usual_epilogue(const uint8_t *at, const uint8_t *end, uint32_t *ahead)
{
  uint32_t distance = 0;
  while(at != end) {
    uint32_t op = *at++;
    if(op >= DW_CFA_restore)
      continue;
    if(op - DW_CFA_advance_loc < 0x40)
      distance += op - DW_CFA_advance_loc;
    else if(op == DW_CFA_restore_state)
      return advance(ahead, distance) ? at : NULL;
    else if(end - at < 2)
      break;
    else if(op == DW_CFA_def_cfa && (at[0] | at[1]) < 0x80)
      at += 2;
    else if((op == DW_CFA_def_cfa_offset || op == DW_CFA_def_cfa_register) && at[0] < 0x80)
      at += 1;
    else if(op == DW_CFA_advance_loc1)
      distance += *at++;
    else
      break;
  }
  return NULL;
}

bool
cfi_run(const struct unwind_table *table, const struct unwind_cie *cie, const uint8_t *start,
        const uint8_t *end, uint32_t function, uint32_t pc, struct unwind_rule *rule)
{
  struct unwind_rule remembered[CFI_REMEMBERED_RULES], *spare = remembered;
  struct cursor code = { start, end, false };
  uint32_t ahead = (pc - function) / cie->code_align;
  run_usual_prologue(cie, &code, &ahead, rule);

  while(code.at != code.end) {
    uint32_t op = *code.at++;
    if(op - DW_CFA_advance_loc < 0x40) {
      if(!advance(&ahead, op - DW_CFA_advance_loc))
        break;
    } else if(op - DW_CFA_offset < DW_NREGS) {
      set_column(rule, op - DW_CFA_offset, UNWIND_AT_OFFSET, cursor_uleb(&code) * cie->data_align);
    } else if(op == DW_CFA_def_cfa_offset) {
      rule->cfa_operand = (int32_t)cursor_uleb(&code);
    } else if(op == DW_CFA_advance_loc1 || op == DW_CFA_advance_loc2) {
      if(!advance(&ahead, op == DW_CFA_advance_loc1 ? cursor_u8(&code) : cursor_u16(&code)))
        break;
    } else if(op == DW_CFA_def_cfa || op == DW_CFA_def_cfa_register) {
      set_cfa_register(rule, cursor_uleb(&code));
      if(op == DW_CFA_def_cfa)
        rule->cfa_operand = (int32_t)cursor_uleb(&code);
    } else if(op == DW_CFA_remember_state && spare != remembered + CFI_REMEMBERED_RULES) {
      const uint8_t *after = skip_usual_epilogue(code.at, code.end, &ahead);
      if(after)
        code.at = after;
      else
        copy_words(spare++, rule, sizeof(*rule));
    } else if(op == DW_CFA_restore_state && spare != remembered) {
      copy_words(rule, --spare, sizeof(*rule));
    } else if(op >= DW_CFA_restore) {
      restore_column(rule, op - DW_CFA_restore, cie);
    } else if(op != DW_CFA_nop) {
      // Copies again, to keep the originals in registers.
      struct run run = { table, cie, function, pc, ahead };
      struct cursor rest = code;
      if(!run_rare(&run, &rest, op, rule) || rest.failed)
        return !rest.failed;
      code.at = rest.at;
      ahead = run.ahead;
    }
  }
  return !code.failed;
}
