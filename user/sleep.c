// sleep: wait for some seconds, such as 2 or 0.25.
#include "user/lib/utility.h"

int
main(int argc, char *argv[])
{
  if(argc != 2)
    usage("SECONDS");
  const char *at = argv[1];
  uint64_t ticks = 0;
  for(; isdigit(*at); at++)
    ticks = MIN(10 * ticks + (*at - '0') * TICKS_PER_SECOND, UINT32_MAX);
  if(*at == '.')
    for(int worth = TICKS_PER_SECOND / 10; isdigit(*++at); worth /= 10)
      ticks += (*at - '0') * worth;
  if(*at || !argv[1][strspn(argv[1], ".")])
    errx(EXIT_USAGE, "'%s' is not a number of seconds, such as 2 or 0.25", argv[1]);
  sleep_ticks(MIN(ticks, UINT32_MAX));
  return 0;
}
