// reduce.h: making a failing schedule short enough to read.
#pragma once

#include "kernel/debug/explore/search.h"

// The schedule that has just run, search->taken, ended in failure. Put in best the simplest plan
// that can be found to fail in the same way. False if there is none, as when it was too long.
bool reduce(const struct outcome *failure, struct plan *best);
