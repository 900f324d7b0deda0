// The parent waits for its child before it reads, and the child writes more than a pipe holds.
#include "types.h"
#include "user.h"

static char data[20000];

int
main(void)
{
  int ends[2];
  pipe(ends);
  if(fork() == 0) {
    close(ends[0]);
    write(ends[1], data, sizeof(data));  // writes for ever
    exit();
  }
  close(ends[1]);
  wait();  // waits first
  read(ends[0], data, sizeof(data));
  exit();
}
