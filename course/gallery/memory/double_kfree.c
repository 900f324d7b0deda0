// A helper frees its argument when it fails, and so does its caller. In xv6 the page would go on
// the free list twice, and much later two unrelated users would get the same memory.
#include "kernel/scenario.h"

static int
fill(char *page, const char *text)
{
  if(!text) {
    kfree(page);  // first kfree
    return -1;
  }
  safestrcpy(page, text, PGSIZE);
  return 0;
}

SCENARIO(double_kfree, "an error path frees a page that its helper has freed")
{
  char *page = kalloc();
  if(fill(page, NULL) < 0)
    kfree(page);  // second kfree
}

SCENARIO(double_kfree_fixed, "only the helper frees it")
{
  char *page = kalloc();
  if(fill(page, NULL) == 0)
    kfree(page);
}
