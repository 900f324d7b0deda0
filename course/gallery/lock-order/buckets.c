// Moving an entry between two buckets of a hash table locks the old bucket and then the new. Both
// locks come from one initlock, and one thread does all the work, so this passes every test.
#include "kernel/scenario.h"

static struct bucket {
  struct spinlock lock;
  int entries;
} buckets[4];

static void
move_entry(struct bucket *from, struct bucket *to, bool careful)
{
  struct bucket *first = careful ? MIN(from, to) : from;
  struct bucket *second = first == from ? to : from;
  acquire(&first->lock);   // one bucket
  acquire(&second->lock);  // the other bucket
  from->entries--;
  to->entries++;
  release(&second->lock);
  release(&first->lock);
}

static void
rehash(bool careful)
{
  for(size_t i = 0; i < NELEM(buckets); i++)
    initlock(&buckets[i].lock, "bucket");
  move_entry(&buckets[1], &buckets[3], careful);  // there
  move_entry(&buckets[3], &buckets[1], careful);  // and back
}

SCENARIO(buckets, "two locks of one class are taken in either order")
{
  rehash(false);
}

SCENARIO(buckets_fixed, "the lower bucket is always locked first")
{
  rehash(true);
}
