// yes: print a line for ever.
#include "user/lib/utility.h"

int
main(int argc, char *argv[])
{
  for(;;)
    puts(argc > 1 ? argv[1] : "y");
}
