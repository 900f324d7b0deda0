// df: show how full the file systems are.
#include "user/lib/utility.h"

int
main(int argc UNUSED, char *argv[])
{
  char **paths = read_flags(argv, "", 0, "[PATH...]");
  struct stat root, mnt;
  bool mounted = stat("/", &root) == 0 && stat("/mnt", &mnt) == 0 && mnt.dev != root.dev;
  char *all[] = { "/", mounted ? "/mnt" : NULL, NULL };
  printf("%10s %10s %8s %8s  %s\n", "KIB", "FREE", "INODES", "FREE", "PATH");
  for(char **path = *paths ? paths : all; *path; path++) {
    struct statfs fs;
    if(statfs(*path, &fs) < 0)
      err(EXIT_FAILURE, "%s", *path);
    uint64_t kib = fs.block_size / 1024;
    printf("%10llu %10llu %8u %8u  %s\n", fs.blocks * kib, fs.free_blocks * kib, fs.inodes,
           fs.free_inodes, *path);
  }
  return 0;
}
