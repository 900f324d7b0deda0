// Every node's lock is of one class, and a walk holds a parent while it takes a child. A checker
// that knows only classes calls that recursion. It is correct, and gets no report, until a node
// moves above its old parent: then its history is wrong, and lock_forget says so.
#include "kernel/scenario.h"

static struct node {
  struct sleeplock lock;
  struct node *child;
} nodes[3];

// Hand over hand: take the next before letting go of the last.
static void
walk(struct node *node)
{
  acquiresleep(&node->lock);
  for(; node->child; node = node->child) {
    acquiresleep(&node->child->lock);  // takes the child
    releasesleep(&node->lock);
  }
  releasesleep(&node->lock);
}

static void
walk_and_move(bool forget)
{
  for(size_t i = 0; i < NELEM(nodes); i++) {
    initsleeplock(&nodes[i].lock, "node");
    nodes[i].child = i + 1 < NELEM(nodes) ? &nodes[i + 1] : NULL;
  }
  walk(&nodes[0]);

  nodes[0].child = &nodes[2];
  nodes[2].child = &nodes[1];
  nodes[1].child = NULL;
  if(forget)
    lock_forget(&nodes[2].lock);
  walk(&nodes[0]);
}

SCENARIO(tree_walk, "a node moves above its parent, and the checker is not told")
{
  walk_and_move(false);
}

SCENARIO(tree_walk_fixed, "parent before child, hand over hand, and lock_forget on a move")
{
  walk_and_move(true);
}
