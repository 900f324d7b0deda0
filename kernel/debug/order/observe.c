// observe.c: the table of observers. Changes hold its guard, and readers need none.
#include "kernel/debug/order/observe.h"

#include "kernel/panic.h"

int lock_observers;

static struct spinlock guard = GUARD;
static volatile lock_observer observers[4];

static bool
replace(lock_observer old, lock_observer new)
{
  for(size_t i = 0; i < NELEM(observers); i++) {
    if(observers[i] == old) {
      observers[i] = new;
      lock_observers += (new != NULL) - (old != NULL);
      return true;
    }
  }
  return false;
}

void
lock_observe(lock_observer observer)
{
  acquire_guard(&guard);
  if(!replace(observer, observer) && !replace(NULL, observer))
    panic("too many lock observers");
  release_guard(&guard);
}

void
lock_unobserve(lock_observer observer)
{
  acquire_guard(&guard);
  replace(observer, NULL);
  release_guard(&guard);
}

void
hook_lock_event(enum lock_event event, const void *object, enum hold_mode mode)
{
  for(size_t i = 0; i < NELEM(observers); i++) {
    lock_observer observer = observers[i];
    if(observer)
      observer(event, object, mode);
  }
}
