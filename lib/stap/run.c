// run.c: the interpreter, and the instructions for control, errors and arithmetic.
#include "lib/stap/ops.h"

stap_op_function *const stap_op_functions[STAP_NOPS] = {
#define X(name, function, operands) stap_op_##function,
  STAP_OPS(X)
#undef X
};

static const struct stap_insn *
at(struct stap_context *c, uint32_t pc)
{
  return stap_insn_at(&c->script->image, pc);
}

static const struct stap_insn *
after(const struct stap_insn *insn)
{
  return (const struct stap_insn *)&insn->arg[insn->count];
}

int64_t STAP_CALLING
stap_long(struct stap_context *c, uint32_t operand)
{
  if(STAP_KIND(operand) == STAP_NUMBER)
    return c->script->image.numbers[STAP_INDEX(operand)];
  return *stap_long_at(c, operand);
}

// Move to the registers of a frame that is so many calls deeper.
static void
move_frame(struct stap_context *c, int calls)
{
  const struct stap_header *h = &c->script->image.header;
  c->depth += calls;
  c->longs += (ptrdiff_t)calls * (ptrdiff_t)h->longs;
  c->strings += (ptrdiff_t)calls * (ptrdiff_t)(h->strings * c->script->string_size);
}

static void
end_script(struct stap_script *s, enum stap_state state)
{
  uint32_t running = STAP_RUNNING;
  if(state == STAP_FAILED)
    __atomic_store_n(&s->state, state, __ATOMIC_RELAXED);
  else
    __atomic_compare_exchange_n(&s->state, &running, state, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
}

void
stap_skip(struct stap_script *s)
{
  if(__atomic_add_fetch(&s->skipped, 1, __ATOMIC_RELAXED) > s->image.header.limits[STAP_MAXSKIPPED])
    end_script(s, STAP_FAILED);
}

// An error that nothing catches. In the tapset, it is blamed on the script's call.
static const struct stap_insn *
give_up(struct stap_context *c, const struct stap_insn *insn, const char *message)
{
  struct stap_script *s = c->script;
  uint32_t where = insn->where, allowed = s->image.header.limits[STAP_MAXERRORS];
  for(uint32_t depth = c->depth; where == 0 && depth > 0; depth--)
    where = c->frames[depth].call->where;
  if(insn->op == STAP_OP_ERROR)  // the script's own words stand alone
    where = 0;
  uint32_t earlier = __atomic_fetch_add(&s->errors, 1, __ATOMIC_RELAXED);
  if(earlier <= allowed || c->probe->info->event <= STAP_ON_ERROR)
    stap_complain(c, "ERROR: %s%s%s", message, where ? " near " : "", s->image.text + where);
  if(earlier >= allowed)
    end_script(s, STAP_FAILED);
  c->cut_short = c->untidy = true;
  return at(c, 0);
}

const struct stap_insn *
stap_fail(struct stap_context *c, const struct stap_insn *insn, const char *fmt, ...)
{
  va_list args;
  va_start(args, fmt);
  vformat_string(c->message, c->script->string_size, fmt, args);
  va_end(args);
  for(int depth = (int)c->depth; depth >= 0; depth--) {
    if(c->frames[depth].catcher) {
      move_frame(c, depth - (int)c->depth);
      return c->frames[depth].catcher;
    }
  }
  return give_up(c, insn, c->message);
}

STAP_OP(stop)
{
  return at(c, 0);
}

STAP_OP(step)
{
  if(c->actions <= 0) {
    c->untidy = true;
    int32_t reserve = c->probe->reserve - c->drawn;
    const char *reason = reserve ? c->script->system->overdue(c) : "MAXACTION exceeded";
    if(reason)
      return give_up(c, insn, reason);
    c->actions = MIN(reserve, STAP_SLICE);
    c->drawn += c->actions;
  }
  c->actions--;
  return NULL;
}

STAP_OP(jump)
{
  return at(c, insn->arg[0]);
}

STAP_OP(branch)
{
  bool zero = stap_long(c, insn->arg[1]) == 0;
  return zero == (insn->op == STAP_OP_IF_ZERO) ? at(c, insn->arg[0]) : NULL;
}

// The arguments go to the callee's first registers of each type.
STAP_OP(call)
{
  const struct stap_image *image = &c->script->image;
  uint32_t size = c->script->string_size;
  if(c->depth == image->header.limits[STAP_MAXNESTING])
    return stap_fail(c, insn, "MAXNESTING exceeded");
  int64_t *next_long = c->longs + image->header.longs;
  char *next_string = c->strings + (size_t)image->header.strings * size;
  for(uint32_t n = 2; n < insn->count; n++) {
    if(stap_operand_type(insn->arg[n]) == STAP_LONG)
      *next_long++ = stap_long(c, insn->arg[n]);
    else
      next_string = safestrcpy(next_string, stap_string(c, insn->arg[n]), size) + size;
  }
  move_frame(c, 1);
  c->untidy = true;
  c->frames[c->depth] = (struct stap_frame){ .call = insn };
  return at(c, image->functions[insn->arg[0]].start);
}

STAP_OP(return )
{
  if(c->depth == 0)
    return at(c, 0);
  const struct stap_insn *call = c->frames[c->depth].call;
  enum stap_type type = stap_operand_type(call->arg[1]);
  int64_t number = type == STAP_LONG ? stap_long(c, insn->arg[0]) : 0;
  const char *string = type == STAP_STRING ? stap_string(c, insn->arg[0]) : NULL;
  move_frame(c, -1);
  if(type == STAP_LONG)
    *stap_long_at(c, call->arg[1]) = number;
  else if(string)
    stap_set_string(c, call->arg[1], string, SIZE_MAX);
  return after(call);
}

STAP_OP(try)
{
  c->untidy = true;
  c->frames[c->depth].catcher = insn->arg[0] ? at(c, insn->arg[0]) : NULL;
  return NULL;
}

STAP_OP(caught)
{
  stap_set_string(c, insn->arg[0], c->message, SIZE_MAX);
  return NULL;
}

STAP_OP(error)
{
  return stap_fail(c, insn, "%s", stap_string(c, insn->arg[0]));
}

STAP_OP(exit)
{
  end_script(c->script, STAP_EXITING);
  return NULL;
}

static char *
saved_string(struct stap_context *c, uint32_t n)
{
  return c->saved + c->script->image.header.saved_longs * sizeof(int64_t) +
         (size_t)n * c->script->string_size;
}

STAP_OP(save)
{
  if(stap_operand_type(insn->arg[1]) == STAP_LONG)
    ((int64_t *)c->saved)[insn->arg[0]] = stap_long(c, insn->arg[1]);
  else
    safestrcpy(saved_string(c, insn->arg[0]), stap_string(c, insn->arg[1]), c->script->string_size);
  return NULL;
}

STAP_OP(restore)
{
  if(stap_operand_type(insn->arg[1]) == STAP_LONG)
    *stap_long_at(c, insn->arg[1]) = ((int64_t *)c->saved)[insn->arg[0]];
  else
    stap_set_string(c, insn->arg[1], saved_string(c, insn->arg[0]), SIZE_MAX);
  return NULL;
}

STAP_OP(move)
{
  *stap_long_at(c, insn->arg[0]) = stap_long(c, insn->arg[1]);
  return NULL;
}

// Unsigned, so that overflow wraps.
static uint64_t
calculate(enum stap_op op, uint64_t a, uint64_t b)
{
  switch(op) {
  case STAP_OP_ADD:
    return a + b;
  case STAP_OP_SUB:
    return a - b;
  case STAP_OP_AND:
    return a & b;
  case STAP_OP_OR:
    return a | b;
  case STAP_OP_XOR:
    return a ^ b;
  case STAP_OP_MUL:
    return a * b;
  case STAP_OP_SHL:
    return a << (b & 63);
  case STAP_OP_SHR:
    return (int64_t)a >> (b & 63);
  case STAP_OP_EQ:
    return a == b;
  case STAP_OP_NE:
    return a != b;
  case STAP_OP_LT:
    return (int64_t)a < (int64_t)b;
  case STAP_OP_GE:
    return (int64_t)a >= (int64_t)b;
  case STAP_OP_GT:
    return (int64_t)a > (int64_t)b;
  default:
    return (int64_t)a <= (int64_t)b;
  }
}

STAP_OP(arithmetic)
{
  *stap_long_at(c, insn->arg[0]) =
      (int64_t)calculate(insn->op, stap_long(c, insn->arg[1]), stap_long(c, insn->arg[2]));
  return NULL;
}

STAP_OP(divide)
{
  int64_t a = stap_long(c, insn->arg[1]), b = stap_long(c, insn->arg[2]);
  int64_t *result = stap_long_at(c, insn->arg[0]);
  if(b == 0)
    return stap_fail(c, insn, "division by 0");
  if(b == -1)  // the one divisor that can overflow
    *result = insn->op == STAP_OP_DIV ? (int64_t)(0 - (uint64_t)a) : 0;
  else
    *result = insn->op == STAP_OP_DIV ? a / b : a % b;
  return NULL;
}

bool
stap_tidy(struct stap_context *c)
{
  bool whole = !c->cut_short;
  c->cut_short = c->untidy = false;
  c->started = c->drawn = 0;
  c->frames[0].catcher = NULL;
  move_frame(c, -(int)c->depth);
  stap_flush(c);
  return whole;
}

static void
interpret(struct stap_context *c, const struct stap_probe *probe)
{
  stap_start(c, probe);
  for(const struct stap_insn *insn = probe->start; insn->op != STAP_OP_STOP;) {
    const struct stap_insn *elsewhere = stap_op_functions[insn->op](c, insn);
    insn = elsewhere ? elsewhere : after(insn);
  }
  stap_finish(c);
}

void
stap_run_begin(struct stap_context *c)
{
  struct stap_script *s = c->script;
  for(uint32_t p = 0; p < s->image.header.nprobes && s->state == STAP_RUNNING; p++) {
    if(s->probes[p].info->event == STAP_BEGIN)
      interpret(c, &s->probes[p]);
  }
}

void
stap_run_end(struct stap_context *c)
{
  struct stap_script *s = c->script;
  uint32_t nprobes = s->image.header.nprobes;
  if(s->skipped > s->image.header.limits[STAP_MAXSKIPPED])
    stap_complain(c, "ERROR: Skipped too many probes, check MAXSKIPPED");
  for(uint32_t p = 0; p < nprobes && s->state != STAP_FAILED; p++) {
    if(s->probes[p].info->event == STAP_END)
      interpret(c, &s->probes[p]);
  }
  for(uint32_t p = 0; p < nprobes && s->state == STAP_FAILED; p++) {
    if(s->probes[p].info->event == STAP_ON_ERROR)
      interpret(c, &s->probes[p]);
  }
  if(s->errors || s->skipped)
    stap_complain(c, "WARNING: Number of errors: %u, skipped probes: %u", s->errors, s->skipped);
}
