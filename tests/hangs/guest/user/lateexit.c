// The parent waits on its own pipe for long enough to get a hint. Only then does its child exit.
#include "types.h"
#include "user.h"

int
main(void)
{
  int ends[2];
  char byte;
  if(fork() == 0) {
    sleep(350);
    exit();
  }
  pipe(ends);
  read(ends[0], &byte, 1);  // reads from itself
  exit();
}
