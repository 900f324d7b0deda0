// ls: list files, one a line. -l adds the type, the links and the size, and -i the inode.
#include "user/lib/utility.h"

static bool failed;

static void
show(const char *path, const char *name)
{
  struct stat st = { 0 };
  if((flag['l'] || flag['i']) && lstat(path, &st) < 0) {
    warn("%s", path);
    failed = true;
    return;
  }
  if(flag['i'])
    printf("%6u ", st.ino);
  if(flag['l'])
    printf("%c %3d %10u ", "?d-cl?"[st.type], st.nlink, st.size);
  char target[PATH_MAX];
  int length = flag['l'] && st.type == T_SYMLINK ? readlink(path, target, sizeof(target)) : 0;
  printf("%s%s%.*s\n", name, length > 0 ? " -> " : "", MAX(length, 0), target);
}

static void
show_directory(const char *path)
{
  struct strings names = { 0 };
  strings_add(&names, must_format("."));
  strings_add(&names, must_format(".."));
  if(list_directory(path, &names) < 0) {
    warn("%s", path);
    failed = true;
  }
  for(int i = 0; i < names.count; i++) {
    char *inner = join_path(path, names.items[i]);
    if(flag['a'] || names.items[i][0] != '.')
      show(inner, names.items[i]);
    free(inner);
  }
  strings_free(&names);
}

int
main(int argc UNUSED, char *argv[])
{
  char **given = read_flags(argv, "1adil", 0, "[-adil] [PATH...]");
  char **paths = *given ? given : (char *[]){ ".", NULL };
  bool first = true;
  for(char **path = paths; *path; path++) {
    struct stat st;
    if(lstat(*path, &st) < 0) {
      warn("%s", *path);
      failed = true;
    } else if(flag['d'] || !is_directory(*path)) {
      show(*path, *path);
      first = false;
    }
  }
  for(char **path = paths; *path && !flag['d']; path++) {
    if(is_directory(*path)) {
      if(paths[1])
        printf("%s%s:\n", first ? "" : "\n", *path);
      show_directory(*path);
      first = false;
    }
  }
  return failed;
}
