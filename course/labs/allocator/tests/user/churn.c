// churn: processes that keep growing and shrinking, to make the page allocator work.
#include "check.h"

enum { PROCESSES = 4, ROUNDS = 50, PAGES = 32, PAGE = 4096 };

static void
grow_and_shrink(char mark)
{
  for(int round = 0; round < ROUNDS; round++) {
    char *memory = sbrk(PAGES * PAGE);
    check(memory != (char *)-1, "sbrk failed");
    for(int i = 0; i < PAGES; i++)
      memory[i * PAGE] = mark;
    for(int i = 0; i < PAGES; i++)
      check(memory[i * PAGE] == mark, "two processes were given the same page");
    sbrk(-PAGES * PAGE);
  }
}

int
main(void)
{
  int pids[PROCESSES];
  for(int i = 0; i < PROCESSES; i++) {
    if((pids[i] = fork()) == 0) {
      grow_and_shrink('a' + i);
      exit(0);
    }
  }
  for(int i = 0; i < PROCESSES; i++)
    check(status_of(pids[i]) == 0, "a child failed");
  printf("churn: done\n");
  return 0;
}
