// A program as students write them for xv6, with names of its own that a C library also has.
#include "types.h"

#include "fcntl.h"
#include "fs.h"
#include "memlayout.h"
#include "param.h"
#include "stat.h"
#include "syscall.h"
#include "traps.h"
#include "user.h"

int negate(int), add(int, int);

int stdout = 1;

int
strncmp(char *only)
{
  return *only;
}

void
main(int argc, char *argv[])
{
  char line[8];
  printf(stdout, "%d %x %p %s %s %c %% %q|\n", -12, 255, KERNBASE, argv[1], (char *)0, 'z');
  printf(stdout, "%d %d %d %d\n", negate(5), add(2, 3), atoi("42x"), atoi("-1"));
  printf(stdout, "%d %d\n", strchr("ab", 0) == 0, strncmp("A"));
  while(*gets(line, sizeof(line)))
    printf(stdout, "<%s>", line);
  printf(stdout, "%d %d %d\n", MAXARG, MAXFILE, SYS_sleep + T_SYSCALL);
}
