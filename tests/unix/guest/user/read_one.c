// Leaves the rest of a line unread.
#include <unistd.h>

int
main(void)
{
  char byte;
  return read(0, &byte, 1) != 1;
}
