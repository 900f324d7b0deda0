// forget.c: stands in for lock_forget while there is no order checker to tell.
#include "kernel/sync/lock.h"
#include "lib/macros.h"

__attribute__((weak)) void
lock_forget(UNUSED void *lock)
{
}
