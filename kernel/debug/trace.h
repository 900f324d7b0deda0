// trace.h: printing call traces. No heap, no lock, and every read of memory is checked.
#pragma once

#include "kernel/sync/callers.h"
#include "lib/dwarf/machine.h"
#include "lib/format.h"
#include "lib/json.h"

struct trace_output {
  struct sink *text;
  struct json *json;  // or NULL. Its open object gets the field "frames", and "cut" if it is
};

enum trace_start {
  TRACE_FOLDED,  // leave out the lock and report code on top, so that #0 is its caller
  TRACE_EXACT,   // start at the very instruction, as for a fault
};

// Unwind a stack that is holding still.
void trace_stack(const struct trace_output *out, const struct dwarf_regs *regs,
                 enum trace_start start);

// Print what getcallerpcs() recorded.
void trace_callers(const struct trace_output *out, const uint32_t pcs[NCALLERS]);
