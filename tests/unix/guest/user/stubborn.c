// Does all that it can to keep the console from the shell.
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int
main(void)
{
  for(int number = 1; number < NSIG; number++)
    signal(number, SIG_IGN);
  if(fork() == 0)
    for(;;)
      readkey();
  setpgid(0, 9999);
  setforeground(8888);
  puts("dug in");
  for(;;)
    ;
}
