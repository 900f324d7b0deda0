// race TICKETS...: processes with these tickets count for three seconds, and say how far they got.
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lottery.h"

int
main(int argc, char *argv[])
{
  int end = uptime() + 3 * TICKS_PER_SECOND;
  for(int i = 1; i < argc; i++) {
    if(fork() == 0) {
      if(settickets(atoi(argv[i])) < 0)
        errx(1, "settickets(%s) failed", argv[i]);
      int count = 0;
      while(uptime() < end)
        count++;
      printf("%6s tickets: %d\n", argv[i], count);
      return 0;
    }
  }
  while(wait(NULL) > 0)
    ;
  return 0;
}
