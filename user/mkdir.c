// mkdir: make directories. -p makes their parents too, and accepts those that exist.
#include "user/lib/utility.h"

static bool
make(const char *path)
{
  if((flag['p'] && is_directory(path)) || mkdir(path) == 0)
    return true;
  warn("%s", path);
  return false;
}

static bool
make_parents(char *path)
{
  bool ok = true;
  for(char *slash = path; ok && *slash && (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    ok = make(path);
    *slash = '/';
  }
  return ok;
}

int
main(int argc UNUSED, char *argv[])
{
  bool ok = true;
  for(char **path = read_flags(argv, "p", 1, "[-p] DIRECTORY..."); *path; path++)
    ok &= (!flag['p'] || make_parents(*path)) && make(*path);
  return !ok;
}
