// search.h: finding callers where the unwind rules have run out.
#pragma once

#include "kernel/debug/trace/space.h"

#define END_OF_USER_STACK 0xffffffff  // the return address that exec gives a program
#define SOME_FUNCTION 0xffffffff      // code that makes calls, but whose start is unknown

// Is there a call instruction just before this address? If it is a direct one, *target is the
// function that it calls, and otherwise 0.
bool follows_a_call(struct space *space, uint32_t address, uint32_t *target);

// The first instruction of the function that holds pc, or 0.
uint32_t function_start(const struct image *image, uint32_t pc);

// Search the stack upward from regs for a return address that can be proved to be live, and turn
// *regs into the frame that it returns to. *callee is what that frame called, or 0 if it is
// unknown. function is where the function that regs are in starts, or 0 if they are in none.
bool search_for_caller(struct space *space, struct dwarf_regs *regs, uint32_t function,
                       uint32_t *callee);

// The same, if the only thing that has gone wrong is that a pointer to no function was called.
bool find_wild_call(struct space *space, struct dwarf_regs *regs);
