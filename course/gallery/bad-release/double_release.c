// From xv6-public, fixed by commit aeaa308943. A change made fork release the process table
// earlier, and the path for running out of memory kept its own release. (This story is worked out
// from the fix.)
#include "kernel/scenario.h"

static struct spinlock table_lock;
static int processes;

static bool
copy_process(bool have_memory, bool careful)
{
  acquire(&table_lock);  // taken
  processes++;
  release(&table_lock);  // released

  if(!have_memory) {
    if(careful)
      acquire(&table_lock);
    processes--;
    release(&table_lock);  // released again
  }
  return have_memory;
}

static void
run_out_of_memory(bool careful)
{
  initlock(&table_lock, "process table");
  copy_process(true, careful);
  copy_process(false, careful);
}

SCENARIO(double_release, "an error path releases a lock that is already released")
{
  run_out_of_memory(false);
}

SCENARIO(double_release_fixed, "the error path takes the lock again")
{
  run_out_of_memory(true);
}
