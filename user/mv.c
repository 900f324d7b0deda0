// mv: rename files, or move them to another directory or disk.
#include "user/lib/utility.h"

// Between disks, the original goes only when its copy is safe.
static bool
move_across(const char *from, const char *to)
{
  struct stat st;
  if(lstat(to, &st) == 0 && st.type == T_DIR && !remove_path(to, false))
    return false;
  if(!copy_path(from, to, true))
    return false;
  if(sync() < 0)
    err(EXIT_FAILURE, "%s", to);
  return remove_path(from, true);
}

static bool
move(const char *from, const char *to)
{
  if(rename(from, to) == 0)
    return true;
  if(errno == EXDEV)
    return move_across(from, to);
  warn("cannot move %s to %s", from, to);
  return false;
}

int
main(int argc UNUSED, char *argv[])
{
  return for_each_source(read_flags(argv, "f", 2, "PATH NAME, or PATH... DIRECTORY"), move);
}
