// observe.h: watching every lock operation. While nobody does, it costs one test an operation.
// The events are in kernel/sync/checks.h. With LOCKCHECK=0 there are none.
#pragma once

#include "kernel/sync/checks.h"

// object is a struct lock, which every kind of lock starts with, or else a channel. A semaphore's
// mode is HOLD_SHARED, and a home-made lock has only ACQUIRED and RELEASING. Guards show only in
// LOCK_SPINNING. An observer must take no lock but a guard.
typedef void (*lock_observer)(enum lock_event event, const void *object, enum hold_mode mode);

// An observer may see the end of an operation whose start it missed, and another CPU may still be
// in it when lock_unobserve returns. There is room for four; adding one twice does nothing.
void lock_observe(lock_observer observer);
void lock_unobserve(lock_observer observer);
