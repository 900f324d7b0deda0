// sync: put all that has been written on the disk.
#include "user/lib/utility.h"

int
main(void)
{
  if(sync() < 0)
    err(EXIT_FAILURE, "cannot write the disk");
  return 0;
}
