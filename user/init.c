// init: the first process. It runs the shell, and reaps the processes that have lost their parent.
#include "user/lib/utility.h"

// It starts with no descriptors.
static void
open_console(void)
{
  if(open("/console", O_RDWR) < 0) {
    mknod("/console", CONSOLE, 1);
    open("/console", O_RDWR);
  }
  dup(0);
  dup(0);
}

// Returns the shell's status.
static int
run_shell(const char *path, char *argv[])
{
  setforeground(getpgid(0));
  int shell, status;
  while((shell = fork()) < 0) {  // other processes have taken all the room
    warn("cannot start the shell");
    sleep(1);
    while(waitpid(-1, NULL, WNOHANG) > 0)
      ;
  }
  if(shell == 0) {
    execv(path, argv);
    warn("cannot run %s", path);
    poweroff(EXIT_FAILURE);
  }
  while(wait(&status) != shell)
    ;
  return status;
}

int
main(void)
{
  open_console();
  int length = bootarg("run", NULL, 0);
  if(length >= 0) {
    char *line = must_realloc(NULL, length + 1);
    bootarg("run", line, length + 1);
    poweroff(run_shell(SYSTEM_SHELL, (char *[]){ "sh", "-c", line, NULL }) != 0);
  }
  for(;;)
    run_shell("/sh", (char *[]){ "sh", NULL });
}
