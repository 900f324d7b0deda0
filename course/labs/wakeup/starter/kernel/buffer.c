// buffer.c: a bounded buffer. waiting.h says what each function must do.
#include "waiting.h"

void
buffer_init(void)
{
  // TODO
}

void
buffer_put(UNUSED int item)
{
  // TODO
}

int
buffer_get(void)
{
  // TODO
  return 0;
}
