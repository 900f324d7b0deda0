// cmp: say where two files first differ.
#include "user/lib/utility.h"

int
main(int argc UNUSED, char *argv[])
{
  char **paths = read_flags(argv, "", 2, "FILE FILE");
  FILE *files[2];
  for(int i = 0; i < 2; i++)
    if(!(files[i] = strcmp(paths[i], "-") == 0 ? stdin : fopen(paths[i], "r")))
      err(2, "%s", paths[i]);
  for(unsigned byte = 1;; byte++) {
    int a = fgetc(files[0]), b = fgetc(files[1]);
    if(ferror(files[0]) || ferror(files[1]))
      err(2, "%s", paths[ferror(files[1])]);
    if(a != b) {
      printf("%s %s differ: byte %u\n", paths[0], paths[1], byte);
      return 1;
    }
    if(a == EOF)
      return 0;
  }
}
