// ops.h: what the files that carry out instructions share. Operands have been verified.
//
// A string register always ends in a NUL, even while another CPU writes it: its last byte is
// never set to anything else.
#pragma once

#include "lib/stap/script.h"
#include "lib/string.h"

#define STAP_OP(name)                                                                              \
  STAP_CALLING const struct stap_insn *stap_op_##name(UNUSED struct stap_context *c,               \
                                                      UNUSED const struct stap_insn *insn)

#define X(name, function, operands) stap_op_function stap_op_##function;
STAP_OPS(X)
#undef X

// An operand that may be written.
static inline int64_t *
stap_long_at(struct stap_context *c, uint32_t operand)
{
  if(STAP_KIND(operand) == STAP_LOCAL_LONG)
    return &c->longs[STAP_INDEX(operand)];
  return &c->script->globals[STAP_INDEX(operand)].number;
}

int64_t STAP_CALLING stap_long(struct stap_context *c, uint32_t operand);
const char *STAP_CALLING stap_string(struct stap_context *c, uint32_t operand);

// Store up to length bytes of text, which may overlap the operand.
void stap_set_string(struct stap_context *c, uint32_t operand, const char *text, size_t length);

// Where an instruction's text goes: the output if the operand is none, or else a string, which
// stap_close_text then stores.
struct sink *stap_open_text(struct stap_context *c, uint32_t operand, struct string_sink *string);
void stap_close_text(struct stap_context *c, uint32_t operand);

// Raise an error. Returns where to go on: in a catch block, or at the STOP.
const struct stap_insn *stap_fail(struct stap_context *c, const struct stap_insn *insn,
                                  const char *fmt, ...) PRINTF_LIKE(3, 4);

// After an instruction that may have been slow: have the next STEP look at the clock.
static inline void
stap_end_slice(struct stap_context *c)
{
  c->untidy = true;
  c->drawn -= c->actions;
  c->actions = 0;
}

void stap_write_output(struct sink *sink, const char *text, size_t length);
void stap_flush(struct stap_context *c);

// Print a line on standard error.
void stap_complain(struct stap_context *c, const char *fmt, ...) PRINTF_LIKE(2, 3);

// Give each probe its list of locks. Returns false if there is not enough memory.
bool stap_plan_locks(struct stap_script *script, struct stap_allocator *allocator);
