// cat: copy files to the output.
#include "user/lib/utility.h"

static bool output_is_input;

static void
copy(FILE *f, const char *name)
{
  struct stat in, out;
  if(fstat(fileno(f), &in) == 0 && fstat(STDOUT_FILENO, &out) == 0 && in.type == T_FILE &&
     in.dev == out.dev && in.ino == out.ino && in.size > 0) {
    warnx("%s: the input is also the output", name ? name : "-");
    output_is_input = true;
    return;
  }
  // Not fread, which would hold a line back until more had come.
  char buffer[8192];
  int got;
  while((got = read(fileno(f), buffer, sizeof(buffer))) > 0) {
    fwrite(buffer, 1, got, stdout);
    fflush(stdout);
  }
  f->failed = got < 0;
}

int
main(int argc UNUSED, char *argv[])
{
  return for_each_input(read_flags(argv, "", 0, "[FILE...]"), copy) || output_is_input;
}
