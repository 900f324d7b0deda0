// callers.c: the walk along saved frame pointers.
#include "kernel/sync/callers.h"

#include "kernel/hooks.h"
#include "kernel/mm/kvm.h"

void
getcallerpcs(void *start, uint32_t pcs[NCALLERS])
{
#if FRAME_POINTERS
  const struct frame *frame = start, *previous = NULL;
  int n = 0;
  // A caller's frame lies above its callee's, so the walk cannot loop.
  while(n < NCALLERS && frame > previous && kvm_readable((uintptr_t)frame) &&
        kvm_readable((uintptr_t)(frame + 1) - 1)) {
    pcs[n++] = frame->return_address;
    previous = frame;
    frame = frame->caller;
  }
  while(n < NCALLERS)
    pcs[n++] = 0;
#else
  hook_unwind_callers(start, pcs);
#endif
}
