// scenario: run one of the kernel's scenarios, or list them.
#include "user/lib/utility.h"

int
main(int argc UNUSED, char *argv[])
{
  char **names = read_flags(argv, "", 0, "[NAME]");
  if(count_words(names) > 1)
    usage("[NAME]");
  if(scenario(names[0]) == 0)
    return 0;
  if(errno == ENOENT)
    errx(EXIT_FAILURE, "there is no scenario \"%s\"; with no name, they are listed", names[0]);
  err(EXIT_FAILURE, "%s", names[0]);
}
