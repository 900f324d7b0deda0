// The reader keeps its own copy of the write end, so it never sees the end of the data.
#include "types.h"
#include "user.h"

int
main(void)
{
  int ends[2];
  char byte;
  pipe(ends);
  if(fork() == 0) {
    write(ends[1], "x", 1);
    exit();
  }
  while(read(ends[0], &byte, 1) > 0)  // reads for ever
    ;
  exit();
}
