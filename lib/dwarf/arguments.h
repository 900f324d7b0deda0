// arguments.h: writes a frame's arguments as gdb's backtrace does.
#pragma once

#include "lib/dwarf/frames.h"
#include "lib/dwarf/parameter.h"

#define DWARF_ARGUMENTS_SHOWN 16  // then "..."
#define DWARF_STRING_SHOWN 48     // characters, then "..."

// Called after a pointer to a struct, other than NULL, has been written, so that it can add more.
// type_name is "spinlock" for a struct spinlock. The address may be wild.
typedef void dwarf_describe_fn(struct sink *out, struct dwarf_memory *memory, const char *type_name,
                               uint32_t address);

// Write what goes between the parentheses, such as
//   fd=3, path=0x804a010 "/etc", lock=0x80112340 <table+4>, mode=<optimized out>
// A struct or a floating-point number is "...". frame has just come from frames, whose pc is
// dwarf_frame_pc(state->regs). describe may be NULL.
void dwarf_format_arguments(struct sink *out, struct dwarf_frames *frames,
                            const struct dwarf_frame *frame, const struct dwarf_state *state,
                            dwarf_describe_fn *describe);
