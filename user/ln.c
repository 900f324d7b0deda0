// ln: give files another name.
#include "user/lib/utility.h"

static bool
add_name(const char *from, const char *to)
{
  if(link(from, to) == 0)
    return true;
  warn("cannot link %s to %s", to, from);
  return false;
}

int
main(int argc UNUSED, char *argv[])
{
  return for_each_source(read_flags(argv, "", 2, "FILE NAME, or FILE... DIRECTORY"), add_name);
}
