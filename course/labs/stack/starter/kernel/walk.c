// walk.c: following saved frame pointers. stack.h says what the function should do.
#include "stack.h"

int
walk_stack(UNUSED const struct frame *frame, UNUSED uint32_t pcs[], UNUSED int room)
{
  // TODO
  return 0;
}
