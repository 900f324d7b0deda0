// poweroff: write out the disk and turn the machine off. A status other than 0 fails the run.
#include "user/lib/utility.h"

int
main(int argc, char *argv[])
{
  if(argc > 2)
    usage("[STATUS]");
  poweroff(argc == 2 ? number_argument(argv[1], 0) : 0);
}
