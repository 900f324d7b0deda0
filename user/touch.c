// touch: make empty files, where there are none.
#include "user/lib/utility.h"

int
main(int argc UNUSED, char *argv[])
{
  int status = EXIT_SUCCESS;
  struct stat st;
  for(char **path = read_flags(argv, "", 1, "FILE..."); *path; path++) {
    if(stat(*path, &st) == 0)
      continue;
    int fd = open(*path, O_CREATE);
    if(fd < 0) {
      warn("%s", *path);
      status = EXIT_FAILURE;
    }
    close(fd);
  }
  return status;
}
