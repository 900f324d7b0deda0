// A request is marked finished after its page has been given back.
#include "kernel/scenario.h"

struct request {
  int number;
  volatile bool finished;
};

SCENARIO(freed_write, "writes to a page after kfree")
{
  struct request *request = kalloc();
  kfree(request);            // frees
  request->finished = true;  // writes
}

SCENARIO(freed_write_fixed, "frees the page last")
{
  struct request *request = kalloc();
  request->finished = true;
  kfree(request);
}
