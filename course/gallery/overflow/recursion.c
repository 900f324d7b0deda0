// Two functions follow symbolic links by calling each other, and two links point at each other.
// Nothing limits the depth. The trace shows one turn of the cycle and counts the rest.
#include "kernel/scenario.h"

struct entry {
  const char *name;
  struct entry *link;  // NULL for an ordinary file
};

static struct entry here, there;
static int links_followed;

static struct entry *resolve(struct entry *e);

static NOINLINE struct entry *
follow(struct entry *e)
{
  struct entry *file = resolve(e->link);  // the link may name another link
  links_followed++;
  return file;
}

static NOINLINE struct entry *
resolve(struct entry *e)
{
  return e->link ? follow(e) : e;  // the bug: no count of the links so far
}

SCENARIO(overflow_recursion, "symbolic links in a loop use up the stack")
{
  here = (struct entry){ "here", &there };
  there = (struct entry){ "there", &here };
  cprintf("found %s\n", resolve(&here)->name);  // never prints
}
