// rm: remove files and, as in xv6, empty directories. -r removes whole trees.
#include "user/lib/utility.h"

int
main(int argc UNUSED, char *argv[])
{
  bool ok = true;
  struct stat st;
  for(char **path = read_flags(argv, "fRr", 1, "[-fr] PATH..."); *path; path++)
    if(!flag['f'] || lstat(*path, &st) == 0 || errno != ENOENT)
      ok &= remove_path(*path, flag['r'] || flag['R']);
  return !ok;
}
