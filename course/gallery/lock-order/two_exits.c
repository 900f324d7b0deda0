// From xv6-riscv, fixed by commit 4e62de64cd. An exiting process held its own lock and searched
// the table for its children, locking every slot. Two that exited at once each waited for the
// other's. Here they exit one after the other. (This story is worked out from the fix.)
#include "kernel/scenario.h"

static struct slot {
  struct spinlock lock;
  struct slot *parent;
} table[2];

static void
give_away_children(struct slot *self, bool careful)
{
  acquire(&self->lock);  // its own
  for(struct slot *other = table; other < table + NELEM(table); other++) {
    // Only a parent changes this field, so it can be read with no lock.
    if(other == self || (careful && other->parent != self))
      continue;
    acquire(&other->lock);  // every other
    if(other->parent == self)
      other->parent = NULL;
    release(&other->lock);
  }
  release(&self->lock);
}

static void
run(bool careful)
{
  for(size_t i = 0; i < NELEM(table); i++)
    initlock(&table[i].lock, "proc");
  for(size_t i = 0; i < NELEM(table); i++)
    give_away_children(&table[i], careful);
}

SCENARIO(two_exits, "each exiting process locks every other while it holds its own lock")
{
  run(false);
}

SCENARIO(two_exits_fixed, "it locks only its children")
{
  run(true);
}
