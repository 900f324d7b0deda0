// callers.c: the walk along saved frame pointers.
#include "kernel/sync/callers.h"

#include "kernel/hooks.h"
#include "kernel/mm/kvm.h"

void
getcallerpcs(void *frame, uint32_t pcs[NCALLERS])
{
#if FRAME_POINTERS
  const struct frame *at = frame, *previous = NULL;
  int n = 0;
  // A caller's frame lies above its callee's, so the walk cannot loop.
  while(n < NCALLERS && at > previous && kvm_readable((uintptr_t)at) &&
        kvm_readable((uintptr_t)(at + 1) - 1)) {
    pcs[n++] = at->return_address;
    previous = at;
    at = at->caller;
  }
  while(n < NCALLERS)
    pcs[n++] = 0;
#else
  hook_unwind_callers(frame, pcs);
#endif
}
