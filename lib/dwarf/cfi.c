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

// Step over an expression, and return its offset.
static uint32_t
skip_expression(const struct unwind_table *table, struct cursor *code)
{
  uint32_t offset = cursor_offset(code, table->frames);
  cursor_skip(code, cursor_uleb(code));
  return offset;
}

// The rarer instructions that name a column and say how to recover it.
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

// The rarer instructions that say how to find the CFA.
static void
edit_cfa(const struct unwind_table *table, const struct unwind_cie *cie, struct cursor *code,
         uint32_t op, struct unwind_rule *rule)
{
  if(op == DW_CFA_def_cfa_expression) {
    rule->cfa_register = UNWIND_CFA_EXPRESSION;
    rule->cfa_expression = skip_expression(table, code);
    return;
  }
  if(op == DW_CFA_def_cfa_sf)
    set_cfa_register(rule, cursor_uleb(code));
  rule->cfa_operand = (int32_t)(cursor_sleb(code) * cie->data_align);
}

bool
cfi_run(const struct unwind_table *table, const struct unwind_cie *cie, struct cursor *code,
        uint32_t function, uint32_t pc, struct unwind_rule *rule)
{
  struct unwind_rule remembered[CFI_REMEMBERED_RULES];
  uint32_t depth = 0;
  uint32_t ahead = pc - function;  // how far pc lies beyond the current row

  while(code->at != code->end) {
    uint32_t op = cursor_u8(code), advance;
    // Between them, the first two are most of what a function without a frame pointer has.
    if(op - DW_CFA_advance_loc < 0x40) {
      advance = (op - DW_CFA_advance_loc) * cie->code_align;
    } else if(op == DW_CFA_def_cfa_offset) {
      rule->cfa_operand = (int32_t)cursor_uleb(code);
      continue;
    } else if(op >= DW_CFA_restore) {
      restore_column(rule, op - DW_CFA_restore, cie);
      continue;
    } else if(op >= DW_CFA_offset) {
      set_column(rule, op - DW_CFA_offset, UNWIND_AT_OFFSET, cursor_uleb(code) * cie->data_align);
      continue;
    } else {
      switch(op) {
      case DW_CFA_advance_loc1:
        advance = cursor_u8(code) * cie->code_align;
        break;
      case DW_CFA_advance_loc2:
        advance = cursor_u16(code) * cie->code_align;
        break;
      case DW_CFA_advance_loc4:
        advance = cursor_u32(code) * cie->code_align;
        break;
      case DW_CFA_set_loc:
        advance = cfi_read_pointer(table, code, cie->pointer_encoding, function) - (pc - ahead);
        break;
      case DW_CFA_def_cfa:
        set_cfa_register(rule, cursor_uleb(code));
        rule->cfa_operand = (int32_t)cursor_uleb(code);
        continue;
      case DW_CFA_def_cfa_register:
        set_cfa_register(rule, cursor_uleb(code));
        continue;
      case DW_CFA_def_cfa_sf:
      case DW_CFA_def_cfa_offset_sf:
      case DW_CFA_def_cfa_expression:
        edit_cfa(table, cie, code, op, rule);
        continue;
      case DW_CFA_remember_state:
        if(depth == CFI_REMEMBERED_RULES)
          return false;
        remembered[depth++] = *rule;
        continue;
      case DW_CFA_restore_state:
        if(depth == 0)
          return false;
        *rule = remembered[--depth];
        continue;
      case DW_CFA_GNU_args_size:  // matters only to exception handlers
        cursor_uleb(code);
        continue;
      case DW_CFA_nop:
        continue;
      default:
        edit_column(table, cie, code, op, rule);
        continue;
      }
    }
    if(advance > ahead)
      break;
    ahead -= advance;
  }
  return !code->failed;
}
