// posix signals|library|abuse [CASE]
#include "posix.h"

int
main(int argc, char *argv[])
{
  if(argv[1][0] == '-') {  // run by exec_resets_handlers
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    return !(signal(SIGUSR1, SIG_DFL) == SIG_DFL && signal(SIGUSR2, SIG_DFL) == SIG_IGN &&
             blocked == SIGBIT(SIGHUP) && argc == 3000);
  }
  char group = argv[1][0];
  run_cases(group == 's' ? signal_cases : group == 'l' ? library_cases : abuse_cases, argv[2]);
}
