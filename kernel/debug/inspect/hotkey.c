// hotkey.c: the ways into the monitor while the kernel runs.
#include "kernel/debug/inspect/hotkey.h"

#include "kernel/debug/inspect/monitor.h"
#include "kernel/debug/report.h"
#include "kernel/dev/channel.h"
#include "kernel/dev/input.h"
#include "kernel/dev/uart.h"
#include "kernel/hooks.h"

enum { HOT_KEY = 'T' - '@' };

// In a scripted run, every byte is data.
static bool
is_hot(int key)
{
  return key == UART_BREAK || (key == HOT_KEY && !run_is_scripted());
}

static void
look_around(void *unused UNUSED)
{
  if(run_is_scripted())
    report_all_cpus();
  else
    monitor(true);
}

bool
hook_key(int key)
{
  if(is_hot(key))
    stop_world(NULL, look_around, NULL);
  return is_hot(key);
}

void
hotkey_poll(const struct dwarf_regs *where, bool deaf)
{
  if(((deaf && !run_is_scripted()) || uart_break_waiting()) && input_look_ahead(is_hot))
    stop_world(where, look_around, NULL);
}
