// kill: send a signal, TERM unless one is named, to processes or to -GROUP.
#include "user/lib/utility.h"

#define SYNOPSIS "[-SIGNAL] PID..., or -l for the signals"

static int
parse_signal(const char *text)
{
  int number;
  if(parse_int(text, &number) && number >= 0 && number < NSIG)
    return number;
  const char *name = strncmp(text, "SIG", 3) == 0 ? text + 3 : text;
  for(number = 1; number < NSIG; number++)
    if(signal_name(number) && strcmp(signal_name(number), name) == 0)
      return number;
  errx(EXIT_USAGE, "'%s' is not a signal; kill -l lists them", text);
}

int
main(int argc, char *argv[])
{
  int number = SIGTERM, status = EXIT_SUCCESS, i = 1;
  if(argc == 2 && strcmp(argv[1], "-l") == 0) {
    for(number = 1; number < NSIG; number++)
      if(signal_name(number))
        printf("%2d %s\n", number, signal_name(number));
    return 0;
  }
  if(argc > 2 && strcmp(argv[1], "-s") == 0) {
    number = parse_signal(argv[2]);
    i = 3;
  } else if(argc > 1 && argv[1][0] == '-' && strcmp(argv[1], "--") != 0) {
    number = parse_signal(argv[i++] + 1);
  }
  i += i < argc && strcmp(argv[i], "--") == 0;
  if(i >= argc)
    usage(SYNOPSIS);
  for(int pid; i < argc; i++) {
    if(!parse_int(argv[i], &pid))
      errx(EXIT_USAGE, "'%s' is not a process's number; ps lists them", argv[i]);
    if(kill(pid, number) < 0) {
      warn("%d", pid);
      status = EXIT_FAILURE;
    }
  }
  return status;
}
