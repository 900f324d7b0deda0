// locks: show who holds and who waits for each lock now or, with -g, the orders seen so far.
#include "lib/abi/locks.h"
#include "user/lib/utility.h"

int
main(int argc UNUSED, char *argv[])
{
  if(*read_flags(argv, "g", 0, "[-g]"))
    usage("[-g]");
  char *text = NULL;
  int size = 0, length = 32768;
  while(length >= size) {
    size = 2 * length;
    text = must_realloc(text, size);
    length = syscall(SYS_locks, flag['g'] ? LOCKS_GRAPH : LOCKS_HELD, text, size);
  }
  if(length < 0)
    err(EXIT_FAILURE, "cannot read the locks");
  printf("%s", text);
  return 0;
}
