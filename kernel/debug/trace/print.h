// print.h: the lines of a trace, as text and as JSON. docs/traces.md shows each.
#pragma once

#include "kernel/debug/trace/trace.h"
#include "kernel/debug/trace/walk.h"
#include "lib/dwarf/frames.h"

struct printer {
  struct sink field;  // goes to the text, and to the JSON string if one is open
  struct trace_output out;
  struct sink *json_string;
  size_t room;      // left in this field
  int depth;        // of the JSON array of frames
  uint32_t number;  // of the next frame
  bool has_frames, has_source;
};

void print_begin(struct printer *p, const struct trace_output *out);

// cut is NULL, or why the trace is not whole.
void print_end(struct printer *p, const char *cut);

// frame has just come from frames. Arguments are shown if step has registers.
void print_frame(struct printer *p, struct space *space, const struct step *step,
                 struct dwarf_frames *frames, const struct dwarf_frame *frame);

// A line between frames. In JSON its text is the field key of the frame before it.
void print_note(struct printer *p, const char *key, const char *fmt, ...) PRINTF_LIKE(3, 4);

// The line for what lies between step and its caller, if anything does. task is the walk's.
void print_crossing(struct printer *p, const struct step *step, const struct proc *task);
