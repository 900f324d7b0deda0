// expression.c: runs DWARF expressions. Values are 32-bit words, and arithmetic wraps around.
#include "lib/dwarf/expression.h"

#include "lib/dwarf/constants.h"

struct machine {
  struct cursor *code;
  const uint8_t *start;  // no branch may go before it
  const struct dwarf_context *context;
  enum dwarf_outcome outcome;  // keeps the first failure
  uint32_t depth;
  uint32_t stack[DWARF_EXPRESSION_DEPTH];
};

static uint32_t
fail(struct machine *m, enum dwarf_outcome outcome)
{
  if(m->outcome == DWARF_EVALUATED)
    m->outcome = outcome;
  return 0;
}

static void
push(struct machine *m, uint32_t value)
{
  if(m->depth == DWARF_EXPRESSION_DEPTH)
    fail(m, DWARF_MALFORMED);
  else
    m->stack[m->depth++] = value;
}

static uint32_t
pop(struct machine *m)
{
  return m->depth > 0 ? m->stack[--m->depth] : fail(m, DWARF_MALFORMED);
}

static uint32_t
peek(struct machine *m, uint32_t from_top)
{
  return from_top < m->depth ? m->stack[m->depth - 1 - from_top] : fail(m, DWARF_MALFORMED);
}

// Move the top value down, to below the count - 1 values that are under it.
static void
bury(struct machine *m, uint32_t count)
{
  if(m->depth < count) {
    fail(m, DWARF_MALFORMED);
    return;
  }
  uint32_t top = m->stack[m->depth - 1];
  for(uint32_t i = 1; i < count; i++)
    m->stack[m->depth - i] = m->stack[m->depth - i - 1];
  m->stack[m->depth - count] = top;
}

static uint32_t
if_known(struct machine *m, const uint32_t *value)
{
  return value ? *value : fail(m, DWARF_UNAVAILABLE);
}

static void
push_register_plus_offset(struct machine *m, uint32_t number)
{
  const struct dwarf_regs *regs = m->context->regs;
  uint32_t base = if_known(m, dwarf_reg_known(regs, number) ? &regs->value[number] : NULL);
  push(m, base + cursor_sleb(m->code));
}

static void
dereference(struct machine *m, uint32_t size)
{
  uint32_t address = pop(m), value = 0;
  if(size == 0 || size > sizeof(value))
    fail(m, DWARF_MALFORMED);
  if(m->outcome == DWARF_EVALUATED && !dwarf_read(m->context->memory, address, &value, size))
    fail(m, DWARF_UNREADABLE);
  push(m, value);
}

static uint32_t
indexed_address(struct machine *m, uint32_t index)
{
  struct bytes table = m->context->addresses;
  return index < table.size / 4 ? load32(table.data + (size_t)index * 4) : fail(m, DWARF_MALFORMED);
}

static void
branch(struct machine *m, bool taken)
{
  int32_t distance = (int16_t)cursor_u16(m->code);
  if(!taken)
    return;
  if(distance < m->start - m->code->at || distance > m->code->end - m->code->at)
    fail(m, DWARF_MALFORMED);
  else
    m->code->at += distance;
}

static uint32_t
binary(struct machine *m, uint32_t op)
{
  uint32_t b = pop(m), a = pop(m);
  switch(op) {
  case DW_OP_and:
    return a & b;
  case DW_OP_or:
    return a | b;
  case DW_OP_xor:
    return a ^ b;
  case DW_OP_plus:
    return a + b;
  case DW_OP_minus:
    return a - b;
  case DW_OP_mul:
    return a * b;
  case DW_OP_div:
    if(b == UINT32_MAX)  // INT32_MIN / -1 would trap
      return -a;
    return b ? (uint32_t)((int32_t)a / (int32_t)b) : fail(m, DWARF_MALFORMED);
  case DW_OP_mod:
    return b ? a % b : fail(m, DWARF_MALFORMED);
  case DW_OP_shl:
    return b < 32 ? a << b : 0;
  case DW_OP_shr:
    return b < 32 ? a >> b : 0;
  case DW_OP_shra:
    return (uint32_t)((int32_t)a >> MIN(b, 31));
  case DW_OP_eq:
    return a == b;
  case DW_OP_ne:
    return a != b;
  case DW_OP_lt:
    return (int32_t)a < (int32_t)b;
  case DW_OP_le:
    return (int32_t)a <= (int32_t)b;
  case DW_OP_gt:
    return (int32_t)a > (int32_t)b;
  case DW_OP_ge:
    return (int32_t)a >= (int32_t)b;
  default:
    return fail(m, DWARF_MALFORMED);
  }
}

// One of the operations that work on the stack.
static void
compute(struct machine *m, uint32_t op)
{
  struct cursor *code = m->code;
  switch(op) {
  case DW_OP_lit0 ... DW_OP_lit31:
    push(m, op - DW_OP_lit0);
    break;
  case DW_OP_const1u:
    push(m, cursor_u8(code));
    break;
  case DW_OP_const1s:
    push(m, (cursor_u8(code) ^ 0x80) - 0x80);
    break;
  case DW_OP_const2u:
    push(m, cursor_u16(code));
    break;
  case DW_OP_const2s:
    push(m, (cursor_u16(code) ^ 0x8000) - 0x8000);
    break;
  case DW_OP_addr:
  case DW_OP_const4u:
  case DW_OP_const4s:
    push(m, cursor_u32(code));
    break;
  case DW_OP_const8u:
  case DW_OP_const8s:
    push(m, (uint32_t)cursor_number(code, 8));
    break;
  case DW_OP_constu:
    push(m, cursor_uleb(code));
    break;
  case DW_OP_consts:
    push(m, cursor_sleb(code));
    break;
  case DW_OP_addrx:
  case DW_OP_constx:
    push(m, indexed_address(m, cursor_uleb(code)));
    break;
  case DW_OP_breg0 ... DW_OP_breg31:
    push_register_plus_offset(m, op - DW_OP_breg0);
    break;
  case DW_OP_bregx:
    push_register_plus_offset(m, cursor_uleb(code));
    break;
  case DW_OP_fbreg:
    push(m, if_known(m, m->context->frame_base) + cursor_sleb(code));
    break;
  case DW_OP_call_frame_cfa:
    push(m, if_known(m, m->context->cfa));
    break;
  case DW_OP_dup:
    push(m, peek(m, 0));
    break;
  case DW_OP_over:
    push(m, peek(m, 1));
    break;
  case DW_OP_pick:
    push(m, peek(m, cursor_u8(code)));
    break;
  case DW_OP_drop:
    pop(m);
    break;
  case DW_OP_swap:
    bury(m, 2);
    break;
  case DW_OP_rot:
    bury(m, 3);
    break;
  case DW_OP_deref:
    dereference(m, 4);
    break;
  case DW_OP_deref_size:
    dereference(m, cursor_u8(code));
    break;
  case DW_OP_abs:
    if((int32_t)peek(m, 0) < 0)
      push(m, -pop(m));
    break;
  case DW_OP_neg:
    push(m, -pop(m));
    break;
  case DW_OP_not:
    push(m, ~pop(m));
    break;
  case DW_OP_plus_uconst:
    push(m, pop(m) + cursor_uleb(code));
    break;
  case DW_OP_skip:
    branch(m, true);
    break;
  case DW_OP_bra:
    branch(m, pop(m) != 0);
    break;
  case DW_OP_nop:
    break;
  default:
    push(m, binary(m, op));
  }
}

enum dwarf_outcome
dwarf_evaluate(struct cursor *code, const struct dwarf_context *context, const uint32_t *first,
               struct dwarf_location *location)
{
  struct machine m = { .code = code, .start = code->at, .context = context };
  *location = (struct dwarf_location){ .kind = DWARF_NOWHERE };
  if(first)
    push(&m, *first);

  for(; cursor_left(code) > 0 && m.outcome == DWARF_EVALUATED; location->steps++) {
    uint32_t op = cursor_u8(code);
    if(op == DW_OP_piece) {
      location->piece_size = cursor_uleb(code);
      break;
    }
    if(location->steps == DWARF_EXPRESSION_STEPS || location->kind != DWARF_NOWHERE) {
      fail(&m, DWARF_MALFORMED);  // only a piece can follow the operations below
    } else if((op >= DW_OP_reg0 && op <= DW_OP_reg31) || op == DW_OP_regx) {
      location->kind = DWARF_IN_REGISTER;
      location->number = op == DW_OP_regx ? cursor_uleb(code) : op - DW_OP_reg0;
    } else if(op == DW_OP_stack_value) {
      location->kind = DWARF_IS_VALUE;
      location->number = pop(&m);
    } else if(op == DW_OP_implicit_value) {
      location->kind = DWARF_IS_BYTES;
      location->bytes = cursor_bytes(code, cursor_uleb(code));
    } else {
      compute(&m, op);
    }
  }

  if(location->kind == DWARF_NOWHERE && m.depth > 0) {
    location->kind = DWARF_IN_MEMORY;
    location->number = pop(&m);
  }
  return code->failed ? DWARF_MALFORMED : m.outcome;
}
