// What an optimiser does to a stack. A walk along saved %ebp values, with each return address
// looked up as it is, gets both of these traces wrong.
#include "kernel/scenario.h"

static volatile int free_slots;

static NOINLINE NORETURN void
table_is_full(const char *table)
{
  panic("the %s table is full", table);  // never returns
}

// The call is this function's last instruction, so its return address lies in the next function.
static NOINLINE void
open_file(void)
{
  table_is_full(free_slots ? "inode" : "file");  // the last instruction
}

SCENARIO(trace_last_call, "a return address lies outside the function that made the call")
{
  open_file();  // calls open_file
}

// These two have no frames on the stack at all.
static ALWAYS_INLINE int
share_of(int total, int people)
{
  return total / people;  // divides
}

static ALWAYS_INLINE int
tip_for(int bill, int people)
{
  return share_of(bill / 10, people);  // calls share_of
}

SCENARIO(trace_inlined, "the faulting function was inlined, and so was its caller")
{
  cprintf("%d each\n", tip_for(840, free_slots));  // calls tip_for
}
