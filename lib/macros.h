// macros.h: the few one-line helpers that all of Clew's C uses.
#pragma once

#include <stddef.h>

#define NELEM(array) (sizeof(array) / sizeof((array)[0]))

// These evaluate their arguments twice.
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// unit is a power of two.
#define ROUND_DOWN(n, unit) ((n) & ~((__typeof__(n))(unit)-1))
#define ROUND_UP(n, unit) ROUND_DOWN((n) + ((unit)-1), unit)

// The struct that holds *pointer as its field member.
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define NORETURN __attribute__((noreturn))
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PACKED __attribute__((packed))
#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(format_at, first_at)                                                           \
  __attribute__((__format__(__printf__, format_at, first_at)))
