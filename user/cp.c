// cp: copy files. -r copies whole trees.
#include "user/lib/utility.h"

static bool
copy(const char *from, const char *to)
{
  return copy_path(from, to, flag['r'] || flag['R']);
}

int
main(int argc UNUSED, char *argv[])
{
  return for_each_source(read_flags(argv, "fRr", 2, "[-r] PATH NAME, or PATH... DIRECTORY"), copy);
}
