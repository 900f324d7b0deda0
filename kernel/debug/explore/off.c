// off.c: all that an ordinary kernel holds of this folder.
#include "kernel/scenario.h"

void
sched_point(void)
{
}
