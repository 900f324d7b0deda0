// ranks.c: an edge that goes up in rank cannot close a cycle. One that does not pushes up whatever
// is in its way, and finds out on the way whether that includes its own start.
#include "kernel/debug/order/ranks.h"

#include "lib/macros.h"

enum { GAP = 1 << 14, HIGHEST_RANK = 1 << 28 };

node_id search_queue[MAX_NODES];
uint16_t search_mark[MAX_NODES];

static struct node *const nodes = order_nodes;
static const struct edge *const edges = order_edges;

// Equal ranks are always right, and later edges sort them again.
static void
start_afresh_if_beyond_range(int32_t rank)
{
  if(rank > HIGHEST_RANK || rank < -HIGHEST_RANK)
    for(int i = 0; i < MAX_NODES; i++)
      nodes[i].rank = 0;
}

// Moving one node down is cheaper than moving many up, if what leads to it leaves room.
static bool
lower_below(node_id node, int32_t rank)
{
  for(edge_id e = nodes[node].in; e; e = edges[e].next_in)
    if(nodes[edges[e].from].rank >= rank - 1)
      return false;
  nodes[node].rank = rank - (nodes[node].in ? 1 : GAP);
  start_afresh_if_beyond_range(nodes[node].rank);
  return true;
}

static void
raise_above(node_id from, node_id to)
{
  int32_t floor = nodes[from].rank;
  int32_t rise = floor - nodes[to].rank + (nodes[to].out ? 1 : GAP);
  bool level = nodes[to].rank == floor;

  // Collect every node that must rise with `to`.
  int count = 0;
  search_queue[count++] = to;
  search_mark[to] = 1;
  for(int i = 0; i < count && !(level && search_mark[from]); i++) {
    const struct node *node = &nodes[search_queue[i]];
    for(edge_id e = node->out; e; e = edges[e].next_out) {
      node_id next = edges[e].to;
      if(!search_mark[next] && nodes[next].rank < node->rank + rise) {
        search_mark[next] = 1;
        search_queue[count++] = next;
      }
    }
  }

  bool cycle = search_mark[from];
  int32_t highest = floor;
  for(int i = 0; i < count; i++) {
    struct node *node = &nodes[search_queue[i]];
    node->rank = cycle ? MAX(node->rank, floor) : node->rank + rise;
    highest = MAX(highest, node->rank);
    search_mark[search_queue[i]] = 0;
  }
  start_afresh_if_beyond_range(highest);
}

void
ranks_restore(node_id from, node_id to)
{
  if(from == to || nodes[from].rank < nodes[to].rank)
    return;
  if(!nodes[to].out || !lower_below(from, nodes[to].rank))
    raise_above(from, to);
}
