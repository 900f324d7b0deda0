// Two locks are taken in both orders, but always under a third, so only one task is ever between
// them. That is correct and gets no report, until one path leaves the outer lock out.
#include "kernel/scenario.h"

static struct sleeplock rename_lock, directories[2];

static void
move_file(int from, int to, bool gated)
{
  if(gated)
    acquiresleep(&rename_lock);
  acquiresleep(&directories[from]);
  acquiresleep(&directories[to]);  // the second directory
  releasesleep(&directories[to]);
  releasesleep(&directories[from]);
  if(gated)
    releasesleep(&rename_lock);
}

static void
move_both_ways(void)
{
  initsleeplock(&rename_lock, "rename");
  for(int i = 0; i < 2; i++)
    initsleeplock(&directories[i], "directory");
  move_file(0, 1, true);
  move_file(1, 0, true);
}

SCENARIO(gate, "opposite orders under an outer lock, and once without it")
{
  move_both_ways();
  move_file(0, 1, false);  // forgets the gate
}

SCENARIO(gate_fixed, "opposite orders, always under one outer lock")
{
  move_both_ways();
}
