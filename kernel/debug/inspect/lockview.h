// lockview.h: the locks and their order, for a person to look at. Use inside stop_world().
#pragma once

#include "lib/format.h"

// Each lock that is held or waited for, with who and where.
void print_locks(struct sink *out);

// The orders seen so far, an edge a line, and how full the checker's tables are.
void print_lock_graph(struct sink *out);

// The same edges, as an event for `clew graph`.
void send_lock_graph(void);
