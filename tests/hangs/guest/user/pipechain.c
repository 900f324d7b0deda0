// Each of many processes waits for a byte from its child, and the youngest takes its time.
#include "types.h"
#include "user.h"

int
main(void)
{
  int ends[2], out = 1;
  char byte = '\n';
  for(int depth = 0; depth < 200; depth++) {
    pipe(ends);
    if(fork() > 0) {
      close(ends[1]);
      read(ends[0], &byte, 1);
      write(out, &byte, 1);
      wait();
      exit();
    }
    close(ends[0]);
    close(out);
    out = ends[1];
  }
  sleep(300);
  write(out, &byte, 1);
  exit();
}
