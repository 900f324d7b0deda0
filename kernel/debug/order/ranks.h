// ranks.h: keeping the order graph sorted, so that most new edges need no search for a cycle.
#pragma once

#include "kernel/debug/order/graph.h"

// A new edge joins these nodes: make ranks never fall along an edge again. The two end up with
// the same rank if the edge lies on a cycle.
void ranks_restore(node_id from, node_id to);

// Room for a breadth-first search, which ranks.c and cycles.c use in turn. Each leaves the marks 0.
extern node_id search_queue[MAX_NODES];
extern uint16_t search_mark[MAX_NODES];
