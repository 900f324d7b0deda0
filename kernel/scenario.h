// scenario.h: the one header that a scenario includes. A scenario is kernel code that shows or
// tests one thing. It runs in a kernel thread, and ends when its body returns:
//
//   SCENARIO(hello, "says hello") { cprintf("hello\n"); }
#pragma once

#include "kernel/arch/x86.h"
#include "kernel/dev/timer.h"
#include "kernel/mm/kalloc.h"
#include "kernel/mm/kmalloc.h"
#include "kernel/mm/usercopy.h"
#include "kernel/panic.h"
#include "kernel/printf.h"
#include "kernel/proc/kthread.h"
#include "kernel/proc/proc.h"
#include "kernel/proc/sched.h"
#include "kernel/registry.h"
#include "kernel/sync/callers.h"
#include "kernel/sync/rwlock.h"
#include "kernel/sync/semaphore.h"
#include "kernel/sync/sleep.h"
#include "kernel/sync/sleeplock.h"
#include "kernel/sync/spinlock.h"
#include "kernel/sys/syscall.h"
#include "lib/string.h"

struct scenario {
  const char *name, *about, *file;
  void (*body)(void);
};

#define SCENARIO(name, about)                                                                      \
  static void scenario_##name(void);                                                               \
  REGISTER(scenarios, struct scenario, name##_entry) = { #name, about, __FILE__,                   \
                                                         scenario_##name };                        \
  static void scenario_##name(void)

// Print the calling thread's stack and go on.
void backtrace(void);

// Under `clew explore`, a place where another thread may go first. Otherwise it does nothing.
void sched_point(void);
