// rmdir: remove empty directories.
#include "user/lib/utility.h"

int
main(int argc UNUSED, char *argv[])
{
  bool ok = true;
  struct stat st;
  for(char **path = read_flags(argv, "", 1, "DIRECTORY..."); *path; path++) {
    bool other = lstat(*path, &st) == 0 && st.type != T_DIR;
    if(other)
      warnx("%s: %s", *path, strerror(ENOTDIR));
    ok &= !other && remove_path(*path, false);
  }
  return !ok;
}
