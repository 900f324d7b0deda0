// record.h: getcallerpcs() for the locks' own use, at 7 instructions a frame.
#pragma once

#include "kernel/mm/kstack.h"
#include "kernel/sync/callers.h"

// own_frame is on the running stack. Each step must go up that same stack, so whatever the chain
// holds, the walk can neither fault nor loop.
static ALWAYS_INLINE void
record_callers(void *own_frame, uint32_t pcs[NCALLERS])
{
#if FRAME_POINTERS
  const struct frame *frame = own_frame;
  const struct frame *highest = (const struct frame *)KSTACK_TOP(frame) - 1;
  int count = 0;
#pragma GCC unroll 10
  while(count < NCALLERS) {
    pcs[count++] = frame->return_address;
    if(frame->caller <= frame || frame->caller > highest)
      break;
    frame = frame->caller;
  }
#pragma GCC unroll 10
  for(int i = 1; i < NCALLERS; i++)
    if(i >= count)
      pcs[i] = 0;
#else
  getcallerpcs(own_frame, pcs);
#endif
}
