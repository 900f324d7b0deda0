// A semaphore counts free slots, and an error path forgets to give its slot back. A semaphore has
// no owner, so nothing is wrong until the slots run out; the report then shows who took the last.
#include "kernel/scenario.h"

static struct semaphore slots;

static int
handle(int request, bool careful)
{
  semdown(&slots);  // takes a slot
  if(request < 0) {
    if(careful)
      semup(&slots);
    return -1;
  }
  semup(&slots);
  return 0;
}

static void
serve(bool careful)
{
  initsem(&slots, "slots", 1);
  handle(-1, careful);  // the bad request
  handle(1, careful);   // the good request
}

SCENARIO(missing_semup, "an error path keeps a semaphore's last unit")
{
  serve(false);
}

SCENARIO(missing_semup_fixed, "every path gives the unit back")
{
  serve(true);
}
