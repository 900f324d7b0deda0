// An interrupt handler runs on the stack of whatever it interrupts.
#include "kernel/arch/lapic.h"
#include "kernel/scenario.h"

static volatile bool logged;

static void
log_tick(void *unused UNUSED)
{
  char line[3000];
  format_string(line, sizeof(line), "tick %u", ticks);
  cprintf("%s\n", line);
  logged = true;
}

// It fits on its own, and so does the handler. The bug shows only when the two meet.
static NOINLINE void
checksum_disk(void)
{
  char track[14000];
  memset(track, 0, sizeof(track));
  cli();
  on_next_tick(log_tick, NULL);
  while(!logged)
    wait_for_interrupt();  // the tick comes here
  sti();
  cprintf("checksum %d\n", track[ticks % sizeof(track)]);
}

SCENARIO(overflow_interrupt, "an interrupt lands on top of a deep call")
{
  checksum_disk();  // leaves 2 KiB free
}

// xv6 once acknowledged interrupts with interrupts on, so a key that was held down piled up
// handlers until the stack ran out (fixed in xv6-public 5be0039ce9). The timer plays the key.
static void
key_repeats(void *unused UNUSED)
{
  char typed[256];
  format_string(typed, sizeof(typed), "key at tick %u", ticks);
  on_next_tick(key_repeats, NULL);
  lapic_eoi();
  for(;;)
    wait_for_interrupt();  // the bug: the next one arrives before this one has returned
}

SCENARIO(overflow_nested_interrupts, "a handler turns interrupts on, and handlers pile up")
{
  cli();
  on_next_tick(key_repeats, NULL);
  for(;;)
    wait_for_interrupt();  // the first one comes here
}
