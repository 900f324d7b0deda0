// unwind.h: steps from a frame to its caller by the call frame information in .eh_frame.
//
// A step has two halves: find the rule for a pc, then apply it to the registers. Nothing here
// allocates, locks or writes to a table once it is set up. See docs/unwinding.md.
#pragma once

#include "lib/dwarf/machine.h"
#include "lib/elf.h"

enum unwind_status {
  UNWIND_OK,
  UNWIND_END,            // this is the outermost frame: its return address is undefined
  UNWIND_NO_RULE,        // no FDE covers the pc
  UNWIND_BAD_TABLE,      // the unwind data is damaged, or past one of our limits
  UNWIND_BAD_MEMORY,     // the rule points at memory that cannot be read
  UNWIND_LOST_REGISTER,  // the rule needs a register whose value is unknown
  UNWIND_NO_PROGRESS,    // the caller's frame would not lie above this one
};

// How to get the caller's value of a register. The CFA is the caller's %esp before the call.
enum unwind_how {
  UNWIND_UNSPECIFIED,    // as the ABI has it: %esp is the CFA; %eax, %ecx and %edx are lost
  UNWIND_UNDEFINED,      // it is lost
  UNWIND_SAME,           // it has not changed
  UNWIND_AT_OFFSET,      // it is saved at CFA + operand
  UNWIND_IS_OFFSET,      // it is CFA + operand
  UNWIND_IN_REGISTER,    // it is in register number operand
  UNWIND_AT_EXPRESSION,  // it is saved at the address that an expression gives
  UNWIND_IS_EXPRESSION,  // it is what an expression gives
};

#define UNWIND_CFA_EXPRESSION 0xff

// One row of the call frame table. An expression is given by its offset in .eh_frame.
// Code with no FDE can be given a rule by hand. At a function's first instruction it is
//   { .cfa_register = DW_ESP, .cfa_operand = 4,
//     .how[DW_EIP] = UNWIND_AT_OFFSET, .operand[DW_EIP] = -4 }
struct unwind_rule {
  int32_t cfa_operand;      // the CFA is cfa_register + cfa_operand
  uint32_t cfa_expression;  // or this, if cfa_register is UNWIND_CFA_EXPRESSION
  uint8_t cfa_register;
  bool signal_frame;  // the "caller" did not call: it was interrupted
  uint8_t how[DW_NREGS];
  int32_t operand[DW_NREGS];
};

// A Common Information Entry: what a group of FDEs share. Private to the unwinder.
struct unwind_cie {
  uint32_t offset;
  uint32_t code_align, data_align;
  uint8_t pointer_encoding, return_column;
  bool has_augmentation_data;
  struct unwind_rule initial;
};

// The unwind data of one program.
struct unwind_table {
  struct bytes frames;  // .eh_frame
  uint32_t frames_address;
  uint32_t text_base, data_base;  // for DW_EH_PE_textrel and datarel, which compilers never use
  const uint8_t *index;           // the sorted pairs in .eh_frame_hdr, or NULL
  uint32_t index_count, header_address;
  struct unwind_cie usual_cie;  // decoded once, as nearly every FDE uses it
};

// The addresses are where the sections lie when the program runs. With an empty or unusable
// header, every look-up scans .eh_frame.
void unwind_init(struct unwind_table *table, struct bytes eh_frame, uint32_t eh_frame_address,
                 struct bytes eh_frame_hdr, uint32_t eh_frame_hdr_address);
// The same for a whole ELF file. One with no .eh_frame gives a table with no rules.
void unwind_init_elf(struct unwind_table *table, const struct elf *elf);

// The rule in force at pc, which is usually dwarf_frame_pc(regs).
enum unwind_status unwind_find_rule(const struct unwind_table *table, uint32_t pc,
                                    struct unwind_rule *rule);

// Turn *regs into the caller's, and set *cfa to the CFA of the frame that was left. Otherwise
// leave *regs alone, and set *cfa all the same if it can be known (it is 0 if not). table may be
// NULL for a rule with no expressions. A signal frame may lead to another stack, so only a
// limit on the number of steps makes sure that a walk ends.
enum unwind_status unwind_apply(const struct unwind_table *table, const struct unwind_rule *rule,
                                struct dwarf_memory *memory, struct dwarf_regs *regs,
                                uint32_t *cfa);

// Both halves.
enum unwind_status unwind_step(const struct unwind_table *table, struct dwarf_memory *memory,
                               struct dwarf_regs *regs, uint32_t *cfa);

// Words that complete "the trace stops here: ...".
const char *unwind_status_text(enum unwind_status status);
