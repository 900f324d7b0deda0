// seq: count, one number a line.
#include "user/lib/utility.h"

int
main(int argc, char *argv[])
{
  if(argc < 2 || argc > 4)
    usage("[FIRST [STEP]] LAST");
  int first = argc > 2 ? number_argument(argv[1], INT32_MIN) : 1;
  int step = argc > 3 ? number_argument(argv[2], INT32_MIN) : 1;
  int last = number_argument(argv[argc - 1], INT32_MIN);
  if(step == 0)
    errx(EXIT_USAGE, "the step cannot be 0");
  for(int64_t n = first; step > 0 ? n <= last : n >= last; n += step)
    printf("%d\n", (int)n);
  return 0;
}
