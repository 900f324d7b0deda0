// emit.c: appends instructions and constants to the image.
#include "lib/stap/compiler/emit.h"

#define RECENT_NUMBERS 32  // a constant shares its place with an equal one among these

uint32_t
stap_pc(const struct generator *g)
{
  return g->code.size / sizeof(uint32_t);
}

uint32_t
stap_literal_text(struct generator *g, const char *text)
{
  struct symbol *s = stap_intern(g->c, text, SIZE_MAX);
  if(s->offset == 0 && *text) {
    s->offset = g->text.size;
    stap_append(g->c, &g->text, text, strlen(text) + 1);
  }
  return STAP_OPERAND(STAP_TEXT, s->offset);
}

// The tapset is not the reader's code, so its errors are blamed on the call or on the probe.
static uint32_t
where(struct generator *g, struct token *t)
{
  if(t && t->source->library && g->function->is_handler)
    t = g->function->token;
  if(!t || t->source->library)
    return 0;
  if(!t->where)
    t->where = STAP_INDEX(stap_literal_text(g, stap_describe(g->c, t)));
  return t->where;
}

void
stap_emit(struct generator *g, enum stap_op op, struct token *at, const uint32_t *operands,
          uint32_t count)
{
  struct stap_insn insn = { op, count, where(g, at) };
  if(g->code.size + g->text.size + g->numbers.size > STAP_MAX_IMAGE)
    stap_error(g->c, NULL, "the compiled script is larger than %d MiB", STAP_MAX_IMAGE >> 20);
  stap_append(g->c, &g->code, &insn, sizeof(insn));
  if(count)
    stap_append(g->c, &g->code, operands, count * sizeof(*operands));
}

void
stap_emit_jump(struct generator *g, enum stap_op op, struct label *label, uint32_t condition)
{
  uint32_t operands[] = { !label ? 0 : label->pc ? label->pc : label->waiting, condition };
  if(label && !label->pc)
    label->waiting = stap_pc(g) + STAP_INSN_WORDS;
  stap_emit(g, op, NULL, operands, condition ? 2 : 1);
}

void
stap_place(struct generator *g, struct label *label)
{
  uint32_t *code = (uint32_t *)g->code.data;
  label->pc = stap_pc(g);
  while(label->waiting) {
    uint32_t *operand = &code[label->waiting];
    label->waiting = *operand;
    *operand = label->pc;
  }
  g->locked = false;
}

uint32_t
stap_number(struct generator *g, int64_t number)
{
  uint32_t count = g->numbers.size / sizeof(number);
  for(uint32_t n = count; n > 0 && count - n < RECENT_NUMBERS; n--) {
    if(((const int64_t *)g->numbers.data)[n - 1] == number)
      return STAP_OPERAND(STAP_NUMBER, n - 1);
  }
  stap_append(g->c, &g->numbers, &number, sizeof(number));
  return STAP_OPERAND(STAP_NUMBER, count);
}

uint32_t
stap_zero(struct generator *g, enum stap_type type)
{
  return type == STAP_LONG ? stap_number(g, 0) : type == STAP_STRING ? stap_literal_text(g, "") : 0;
}

uint32_t
stap_temporary(struct generator *g, enum stap_type type)
{
  bool string = type == STAP_STRING;
  uint32_t *used = string ? &g->used.strings : &g->used.longs;
  uint32_t *most = string ? &g->header.strings : &g->header.longs;
  if(*used == STAP_MAX_REGISTERS)
    stap_error(g->c, g->function->token, "more than %d variables of one type", STAP_MAX_REGISTERS);
  *most = MAX(*most, *used + 1);
  return STAP_OPERAND(string ? STAP_LOCAL_STRING : STAP_LOCAL_LONG, (*used)++);
}

uint32_t
stap_move(struct generator *g, uint32_t to, uint32_t from)
{
  if(to != from && stap_operand_type(to) == STAP_LONG)
    EMIT(g, MOVE, NULL, to, from);
  else if(to != from)
    EMIT(g, COPY, NULL, to, from);
  return to;
}

uint32_t
stap_variable(struct generator *g, const struct variable *v)
{
  if(v->owner)
    return v->index;
  if(!g->locked)
    stap_emit(g, STAP_OP_LOCK, NULL, NULL, 0);
  g->locked = true;
  return STAP_OPERAND(v->info.type == STAP_LONG ? STAP_GLOBAL_LONG : STAP_GLOBAL_STRING, v->index);
}
