// An early return skips the release. The next task to want the lock would wait for ever, far from
// the cause, so the report comes when the holder exits or returns to user space.
#include "kernel/scenario.h"

static struct sleeplock directory;

static int
look_up(const char *name, bool careful)
{
  acquiresleep(&directory);  // taken and kept
  if(name[0] == '\0') {
    if(careful)
      releasesleep(&directory);
    return -1;
  }
  releasesleep(&directory);
  return 0;
}

SCENARIO(missing_release, "an early return keeps a lock")
{
  initsleeplock(&directory, "directory");
  look_up("", false);
}

SCENARIO(missing_release_fixed, "every path releases it")
{
  initsleeplock(&directory, "directory");
  look_up("", true);
}
