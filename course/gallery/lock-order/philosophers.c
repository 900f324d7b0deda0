// Five philosophers each take the left fork and then the right. Here they dine one after another,
// so nothing can hang, but no two of them disagree either: only all five close the cycle.
#include "kernel/scenario.h"

enum { SEATS = 5 };

static struct sleeplock forks[SEATS];
static bool careful;

static void
dine(void *seat)
{
  struct sleeplock *left = seat, *right = &forks[(left - forks + 1) % SEATS];
  acquiresleep(careful ? MIN(left, right) : left);   // first fork
  acquiresleep(careful ? MAX(left, right) : right);  // second fork
  releasesleep(left);
  releasesleep(right);
}

static void
dinner(void)
{
  for(int i = 0; i < SEATS; i++)
    initsleeplock(&forks[i], "fork");
  for(int i = 0; i < SEATS; i++)
    kthread_join(kthread_create("philosopher", dine, &forks[i]));
}

SCENARIO(philosophers, "five threads close a cycle of five locks")
{
  careful = false;
  dinner();
}

SCENARIO(philosophers_fixed, "each takes the lower fork first")
{
  careful = true;
  dinner();
}
