// walk.c: following saved frame pointers.
#include "stack.h"

int
walk_stack(const struct frame *frame, uint32_t pcs[], int room)
{
  uintptr_t lowest = (uintptr_t)myproc()->kstack;
  uintptr_t highest = lowest + KSTACKSIZE - sizeof(*frame);
  int count = 0;
  while(count < room && (uintptr_t)frame >= lowest && (uintptr_t)frame <= highest) {
    pcs[count++] = frame->return_address;
    lowest = (uintptr_t)frame + 1;
    frame = frame->caller;
  }
  return count;
}
