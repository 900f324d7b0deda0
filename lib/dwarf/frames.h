// frames.h: from an address to the source-level frames there: function, file and line.
//
// One address is in several frames when calls were inlined. They come innermost first:
//
//   struct dwarf_frames frames;
//   struct dwarf_frame frame;
//   dwarf_frames_at(&frames, dwarf, dwarf_frame_pc(&regs));
//   while(dwarf_next_frame(&frames, &frame))
//     ... frame.function, dwarf_format_path(out, &frame.place.path), frame.place.line
#pragma once

#include "lib/dwarf/line.h"

struct dwarf_frame {
  const char *function;  // from DWARF, or else from the symbol table, or else NULL
  struct dwarf_place place;
  bool inlined;  // into the frame that comes next
  uint32_t die;  // the function's or the inlined call's entry in .debug_info, or 0
};

#define DWARF_SCOPES 16  // deeper inlining costs another search, but loses nothing

// The state of the iteration, about 700 bytes.
struct dwarf_frames {
  struct dwarf_unit unit;
  bool has_unit;
  uint32_t pc;
  uint32_t function;             // the entry of the function that really holds pc, or 0
  uint32_t depth;                // how many frames there are
  uint32_t left;                 // how many are still to come
  uint32_t scope[DWARF_SCOPES];  // the entry of frame N from the outside, at N % DWARF_SCOPES
};

// There is always at least one frame, even if nothing is known of it.
void dwarf_frames_at(struct dwarf_frames *frames, const struct dwarf *dwarf, uint32_t pc);
// The same, where *frames is all zeros or has been used. Quicker if pc is in the same unit.
void dwarf_frames_again(struct dwarf_frames *frames, const struct dwarf *dwarf, uint32_t pc);
bool dwarf_next_frame(struct dwarf_frames *frames, struct dwarf_frame *frame);
