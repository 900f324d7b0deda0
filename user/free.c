// free: show how much memory is free.
#include "user/lib/utility.h"

int
main(void)
{
  struct sysinfo system;
  sysinfo(&system);
  printf("%u of %u pages free (%u KiB), %u of %u tasks\n", system.free_pages, system.total_pages,
         system.free_pages * 4, system.tasks, system.max_tasks);
  return 0;
}
