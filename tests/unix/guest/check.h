// check.h: runs cases, each in a process of its own, and prints "ok NAME" or why not.
// It makes its calls by number, so that it suits programs in xv6's style and in Clew's.
#pragma once

#include "lib/abi/process.h"
#include "lib/abi/signal.h"
#include "lib/abi/syscall.h"
#include "lib/format.h"

int syscall(int number, ...);

struct test_case {
  const char *name;
  void (*run)(void);
};

// clang-format off
#define CASE(name) { #name, name }
// clang-format on

#define say(...)                                                                                   \
  ({                                                                                               \
    static char line[200];                                                                         \
    format_string(line, sizeof(line), __VA_ARGS__);                                                \
    syscall(SYS_write, 1, line, __builtin_strlen(line));                                           \
  })

static inline NORETURN void
finish(int status)
{
  for(;;)
    syscall(SYS_exit_status, status);
}

static inline void
compare(int got, int wanted, const char *what, const char *file, int line_number)
{
  if(got != wanted) {
    say("FAIL %s:%d: %s is %d, not %d\n", file, line_number, what, got, wanted);
    finish(1);
  }
}

#define equal(got, wanted) compare((int)(got), (int)(wanted), #got, __FILE__, __LINE__)
#define check(condition) compare(!!(condition), 1, #condition, __FILE__, __LINE__)

// Run the statements in a child, and give its pid.
#define spawn(...)                                                                                 \
  ({                                                                                               \
    int spawned = syscall(SYS_fork);                                                               \
    check(spawned >= 0);                                                                           \
    if(spawned == 0) {                                                                             \
      __VA_ARGS__;                                                                                 \
      finish(0);                                                                                   \
    }                                                                                              \
    spawned;                                                                                       \
  })

// Wait for a child. 0 if it passed, or the signal that killed it.
static inline int
outcome(int pid)
{
  int status;
  equal(syscall(SYS_waitpid, pid, &status, 0), pid);
  return status;
}

static inline struct sysinfo
system_now(void)
{
  struct sysinfo info;
  equal(syscall(SYS_sysinfo, &info), 0);
  return info;
}

// The list ends with a NULL name. With `only`, just the case of that name runs.
static inline void
run_cases(const struct test_case *c, const char *only)
{
  for(; c->name; c++) {
    if(only && __builtin_strcmp(only, c->name) != 0)
      continue;
    int status = outcome(spawn(c->run()));
    say(status ? "FAIL %s: status %#x\n" : "ok %s\n", c->name, status);
  }
}
