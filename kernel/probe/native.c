// native.c: translates verified bytecode to i386 code, one instruction at a time.
//
// Moves, sums, comparisons and jumps become a few machine instructions each. Everything else
// becomes a call of the function that the interpreter uses. Such a function may answer with the
// bytecode to go on at, which a table turns into an address.
//
// %ebx holds the context and %esi its registers. The code never pushes anything, so it unwinds
// like the first instruction of a function.
#include "kernel/debug/trace/trampoline.h"
#include "kernel/probe/i386.h"
#include "kernel/probe/session.h"

enum { EAX, ECX, EDX, EBX, ESP, EBP, ESI };
enum { ADD = 0x03, OR = 0x0b, ADC = 0x13, SBB = 0x1b, AND = 0x23, SUB = 0x2b, XOR = 0x33 };
enum { STORE = 0x89, LOAD = 0x8b, RET = 0xc3 };
enum { IF_ZERO = 0x4, IF_NONZERO = 0x5, IF_NOT_NEGATIVE = 0x9, IF_LESS = 0xc, IF_NOT_LESS = 0xd };

struct assembler {
  const struct stap_script *script;
  uint8_t *code;  // NULL in the first pass, which only measures
  uint32_t size;
  uint32_t *addresses;  // for each word of bytecode that starts an instruction
};

static void
byte(struct assembler *a, uint8_t value)
{
  if(a->code)
    a->code[a->size] = value;
  a->size++;
}

#define BYTES(a, ...)                                                                              \
  do {                                                                                             \
    const uint8_t list[] = { __VA_ARGS__ };                                                        \
    for(size_t n = 0; n < sizeof(list); n++)                                                       \
      byte(a, list[n]);                                                                            \
  } while(0)

static void
word(struct assembler *a, uint32_t value)
{
  BYTES(a, value, value >> 8, value >> 16, value >> 24);
}

static uint32_t
here(const struct assembler *a)
{
  return (uintptr_t)a->code + a->size;
}

static void
relative(struct assembler *a, uint32_t target)
{
  word(a, target - (here(a) + 4));
}

// An instruction between a register and the low (0) or high (1) half of a long.
static void
on_half(struct assembler *a, uint8_t opcode, int reg, uint32_t operand, int half)
{
  uint32_t index = STAP_INDEX(operand);
  if(STAP_KIND(operand) == STAP_LOCAL_LONG) {
    BYTES(a, opcode, 0x80 | reg << 3 | ESI);
    word(a, index * sizeof(int64_t) + 4 * half);
  } else {
    const int64_t *address = STAP_KIND(operand) == STAP_NUMBER ? &a->script->image.numbers[index]
                                                               : &a->script->globals[index].number;
    BYTES(a, opcode, reg << 3 | EBP);  // which here means an absolute address
    word(a, (uintptr_t)address + 4 * half);
  }
}

// Between %edx:%eax and a long.
static void
on_long(struct assembler *a, uint8_t low, uint8_t high, uint32_t operand)
{
  on_half(a, low, EAX, operand, 0);
  on_half(a, high, EDX, operand, 1);
}

static void
arithmetic(struct assembler *a, const uint32_t *arg, uint8_t low, uint8_t high)
{
  on_long(a, LOAD, LOAD, arg[1]);
  on_long(a, low, high, arg[2]);
  on_long(a, STORE, STORE, arg[0]);
}

static void
compare(struct assembler *a, uint32_t result, uint32_t left, uint32_t right, int condition)
{
  on_long(a, LOAD, LOAD, left);
  on_long(a, SUB, SBB, right);
  if(condition == IF_ZERO || condition == IF_NONZERO)
    BYTES(a, 0x09, 0xd0);                  // or %edx, %eax
  BYTES(a, 0x0f, 0x90 | condition, 0xc0);  // set<condition> %al
  BYTES(a, 0x0f, 0xb6, 0xc0, 0x99);        // movzbl %al, %eax; cltd
  on_long(a, STORE, STORE, result);
}

static void
jump_if(struct assembler *a, int condition, uint32_t target)
{
  BYTES(a, 0x0f, 0x80 | condition);
  relative(a, target);
}

static void
call_interpreter(struct assembler *a, const struct stap_insn *insn)
{
  BYTES(a, 0x89, 0xd8, 0xba);  // mov %ebx, %eax; mov $insn, %edx
  word(a, (uintptr_t)insn);
  byte(a, I386_CALL);
  relative(a, (uintptr_t)stap_op_functions[insn->op]);
  BYTES(a, 0x85, 0xc0);  // test %eax, %eax
  jump_if(a, IF_NONZERO, (uintptr_t)a->code);
}

static void
translate(struct assembler *a, uint32_t pc)
{
  const struct stap_insn *insn = stap_insn_at(&a->script->image, pc);
  const uint32_t *arg = insn->arg, next = a->addresses[pc + stap_insn_words(insn)];
  switch(insn->op) {
  case STAP_OP_STOP:
    byte(a, RET);
    break;
  case STAP_OP_STEP:
    BYTES(a, 0xff, 0x4b, offsetof(struct stap_context, actions));  // decl actions(%ebx)
    jump_if(a, IF_NOT_NEGATIVE, next);
    BYTES(a, 0xff, 0x43, offsetof(struct stap_context, actions));  // incl actions(%ebx)
    call_interpreter(a, insn);
    break;
  case STAP_OP_LOCK:
    BYTES(a, 0x80, 0x7b, offsetof(struct stap_context, locked), 0);  // cmpb $0, locked(%ebx)
    jump_if(a, IF_NONZERO, next);
    call_interpreter(a, insn);
    break;
  case STAP_OP_JUMP:
    byte(a, I386_JUMP);
    relative(a, a->addresses[arg[0]]);
    break;
  case STAP_OP_IF_ZERO:
  case STAP_OP_IF_NONZERO:
    on_half(a, LOAD, EAX, arg[1], 0);
    on_half(a, OR, EAX, arg[1], 1);
    jump_if(a, insn->op == STAP_OP_IF_ZERO ? IF_ZERO : IF_NONZERO, a->addresses[arg[0]]);
    break;
  case STAP_OP_MOVE:
    on_long(a, LOAD, LOAD, arg[1]);
    on_long(a, STORE, STORE, arg[0]);
    break;
  case STAP_OP_ADD:
    arithmetic(a, arg, ADD, ADC);
    break;
  case STAP_OP_SUB:
    arithmetic(a, arg, SUB, SBB);
    break;
  case STAP_OP_AND:
    arithmetic(a, arg, AND, AND);
    break;
  case STAP_OP_OR:
    arithmetic(a, arg, OR, OR);
    break;
  case STAP_OP_XOR:
    arithmetic(a, arg, XOR, XOR);
    break;
  case STAP_OP_EQ:
  case STAP_OP_NE:
    compare(a, arg[0], arg[1], arg[2], insn->op == STAP_OP_EQ ? IF_ZERO : IF_NONZERO);
    break;
  case STAP_OP_LT:
  case STAP_OP_GE:
    compare(a, arg[0], arg[1], arg[2], insn->op == STAP_OP_LT ? IF_LESS : IF_NOT_LESS);
    break;
  case STAP_OP_GT:
  case STAP_OP_LE:
    compare(a, arg[0], arg[2], arg[1], insn->op == STAP_OP_GT ? IF_LESS : IF_NOT_LESS);
    break;
  default:
    call_interpreter(a, insn);
  }
}

// Each translation has the same size in both passes, so the first one's offsets are right.
static void
assemble(struct assembler *a)
{
  const struct stap_image *image = &a->script->image;
  a->size = 0;

  // First comes the way on after a call that has answered with bytecode in %eax.
  BYTES(a, LOAD, 0x73, offsetof(struct stap_context, longs));  // mov longs(%ebx), %esi
  BYTES(a, 0xff, 0xa0);                                        // jmp *distance(%eax)
  word(a, (uintptr_t)a->addresses - (uintptr_t)image->code);
  a->addresses[0] = here(a);
  byte(a, RET);

  uint32_t pc = image->header.nfunctions ? image->functions[0].start : image->header.nwords;
  for(; pc < image->header.nwords; pc += stap_insn_words(stap_insn_at(image, pc))) {
    a->addresses[pc] = here(a);
    translate(a, pc);
  }
}

bool
native_compile(struct session *s)
{
  const struct stap_image *image = &s->script.image;
  struct assembler a = { .script = &s->script };
  a.addresses = session_allocate(&s->allocator, (image->header.nwords + 1) * sizeof(uint32_t));
  if(!a.addresses)
    return false;
  assemble(&a);

  // Pages of its own: a write next to code makes a CPU, and QEMU, throw away what it has decoded.
  a.code = session_allocate(&s->allocator, MAX(a.size, SESSION_CHUNK));
  if(!a.code)
    return false;
  for(uint32_t pc = 0; pc < image->header.nwords; pc++)
    a.addresses[pc] += (uintptr_t)a.code;
  assemble(&a);
  for(uint32_t n = 0; n < image->header.nprobes; n++)
    s->attachments[n].code = (void *)a.addresses[image->functions[image->probes[n].function].start];
  s->code = a.code;
  return generated_code_add("probe handler", a.code, a.size, NULL);
}
