// subject.c: calls with arguments of every kind, for the tests to stop in. No function changes a
// parameter, and a parameter's name tells its value: see VALUES in test_dwarf_arguments.py.
#include <stdbool.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))

enum colour { RED, GREEN, BLUE = 7, DARK = -2 };
enum rights { READ = 1, WRITE = 2, RUN = 4 };
typedef unsigned long count_t;

struct account {
  const char *owner;
  int balance;
  struct {
    short day, month;
  } opened[2][3];
  union {
    uint32_t word;
    uint8_t bytes[4];
  };
  unsigned frozen : 1, level : 11;
};

struct pair {
  int left, right;
};

struct account accounts[3];
volatile int total;

// Values come through here, so that the compiler cannot fold them.
#define OPAQUE(type, value)                                                                        \
  ({                                                                                               \
    volatile __typeof__(type) opaque = (value);                                                    \
    opaque;                                                                                        \
  })

NOINLINE void
use(int any)
{
  total += any;
}

NOINLINE int
integers(int negative, count_t large, short small, long long wide, unsigned long long huge)
{
  use(negative + small);
  use((int)(wide >> 7) + (int)(huge >> 33));
  return (int)large + negative + small + (int)wide;
}

NOINLINE int
characters(char letter, unsigned char high, signed char newline, char quote, bool yes, bool no)
{
  use(letter + high);
  use(newline + quote);
  return yes + no + letter;
}

NOINLINE int
enums(enum colour blue, enum colour dark, enum colour odd, enum rights both, enum rights strange)
{
  use(blue + dark + odd);
  return (int)(both + strange) + blue;
}

NOINLINE int
pointers(const char *text, const char *null, const char *wild, const char *endless,
         struct account *second, void (*callback)(int))
{
  callback(text[0] + !null + !wild + endless[0]);
  return second->balance + text[1];
}

NOINLINE int
aggregates(struct pair pair, int after)
{
  use(pair.left);
  return pair.right + after;
}

// Being static, this takes its arguments in registers.
static NOINLINE int
in_registers(int first, int other, int constant)
{
  use(first);
  use(other * constant);
  return first - other;
}

static INLINED int
inner(int first, int after)
{
  use(first ^ after);
  return in_registers(first, OPAQUE(int, 22), 33) + after;
}

static INLINED int
outer(int negative, int first)
{
  int result = inner(first, OPAQUE(int, 44));
  use(negative);
  return result;
}

// The stack is realigned and its size varies, so gcc's CFI needs expressions.
NOINLINE int
realigned(int first, char letter)
{
  volatile char aligned[64] __attribute__((aligned(64)));
  volatile char varying[first];
  aligned[0] = varying[0] = letter;
  use(aligned[0] + varying[0]);
  return first;
}

// The frame can be built late, on the path that needs it.
NOINLINE int
early_exit(int first, int other)
{
  if(__builtin_expect(total == -1, 1))
    return first;
  use(first);
  use(other);
  return other + first;
}

// More values than registers, so some are spilled while arguments are pushed.
static INLINED int
crowded(int first, int other, int constant, int after, int negative, count_t large)
{
  use(first);
  use(other);
  use(constant);
  use(after);
  use(negative);
  use((int)large);
  return (first ^ other) * (constant ^ after) * (negative ^ (int)large);
}

NOINLINE int
subject(void)
{
  int sum = integers(OPAQUE(int, -5), OPAQUE(count_t, 4000000000UL), OPAQUE(short, -300),
                     OPAQUE(long long, -81985529216486895LL), OPAQUE(uint64_t, UINT64_MAX));
  sum += characters(OPAQUE(char, 'a'), OPAQUE(uint8_t, 200), OPAQUE(int8_t, '\n'),
                    OPAQUE(char, '\''), OPAQUE(bool, true), OPAQUE(bool, false));
  sum += enums(OPAQUE(int, BLUE), OPAQUE(int, DARK), OPAQUE(int, 5), OPAQUE(int, READ | RUN),
               OPAQUE(int, WRITE | 64));
  sum += pointers(OPAQUE(const char *, "say \"hi\"\t\\\033"), OPAQUE(const char *, 0),
                  OPAQUE(const char *, (const char *)16),
                  OPAQUE(const char *, "0123456789012345678901234567890123456789012345678901"),
                  OPAQUE(struct account *, &accounts[1]), OPAQUE(void (*)(int), use));
  sum += aggregates((struct pair){ total, 2 }, OPAQUE(int, 44));
  sum += outer(OPAQUE(int, -5), OPAQUE(int, 11));
  sum += realigned(OPAQUE(int, 11), OPAQUE(char, 'a'));
  sum += early_exit(OPAQUE(int, 11), OPAQUE(int, 22));
  sum += crowded(OPAQUE(int, 11), OPAQUE(int, 22), OPAQUE(int, 33), OPAQUE(int, 44),
                 OPAQUE(int, -5), OPAQUE(count_t, 4000000000UL));
  return sum | 1;
}
