// An error path undoes a pushcli and then falls into the common exit, which undoes it again.
#include "kernel/scenario.h"

static int free_slots[NCPU];

static bool
take_slot(bool careful)
{
  pushcli();
  bool found = free_slots[cpuid()] > 0;
  if(found)
    free_slots[cpuid()]--;
  else if(!careful)
    popcli();
  popcli();  // one too many
  return found;
}

SCENARIO(extra_popcli, "an error path calls popcli twice")
{
  take_slot(false);
}

SCENARIO(extra_popcli_fixed, "each path calls it once")
{
  take_slot(true);
}
