// cycles.h: finding the cycles that could deadlock.
#pragma once

#include "kernel/debug/order/graph.h"

#define SEARCH_STEPS 200000

// Each edge ends where the next starts, and the newest is last. After them come the edges of the
// writers that must queue up, where one reader would otherwise not wait for another.
struct cycle {
  const edge_id *edge;
  int length, writers;
};

// Call order_cycle_found for cycles through this new edge, shortest first. A cycle counts only if
// it has a pair of nodes that none before it had.
void cycles_through(edge_id id);

// The kernel and the host tests each have their own of these. A lock on a stack can go away with
// no word, so each is asked about before its cycle counts.
void order_cycle_found(const struct cycle *cycle);
bool order_lock_exists(const struct node *node);
