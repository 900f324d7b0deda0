// cycle_text.h: what the `deadlock` and `lock-order` reports share. For use in stop_world().
#pragma once

#include "kernel/debug/order/holders.h"

// `"a" -> "b" -> "a"`, with the middle left out if it is very long. Good until the next call.
const char *cycle_summary(struct label (*name)(int), int length);

// Does another lock of the cycle have the name of lock number i? lock() may give NULL.
bool shares_name(const struct lock *(*lock)(int), int length, int i);

// In JSON a cycle has "nodes" and "edges". Edge i goes from node i to the next; the caller closes
// it.
void json_cycle_node(struct json *json, const char *label, const char *name, const char *kind);
void json_open_cycle_edge(struct json *json, int i, int length, const uint32_t held_at[NCALLERS],
                          const uint32_t wanted_at[NCALLERS]);
