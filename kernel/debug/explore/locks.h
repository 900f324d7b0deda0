// locks.h: locks, sleep and wakeup, as scheduling points and as what orders accesses.
#pragma once

#include "kernel/debug/explore/actor.h"

// Call before the snapshot.
void locks_init(void);

// a makes an instrumented access under the locks that it holds.
void locks_note_access(struct actor *a);
