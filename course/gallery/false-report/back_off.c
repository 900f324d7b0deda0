// Going against the order is safe if it never waits: try the lock, and start again if it is busy.
#include "kernel/scenario.h"

static struct spinlock list_lock, item_lock;

static void
visit_item(void)
{
  acquire(&list_lock);
  acquire(&item_lock);
  release(&item_lock);
  release(&list_lock);
}

static void
remove_item(bool careful)
{
  acquire(&item_lock);
  if(!careful) {
    acquire(&list_lock);  // waits against the order
  } else if(!tryacquire(&list_lock)) {
    release(&item_lock);
    acquire(&list_lock);
    acquire(&item_lock);
  }
  release(&list_lock);
  release(&item_lock);
}

static void
run(bool careful)
{
  initlock(&list_lock, "list");
  initlock(&item_lock, "item");
  visit_item();
  remove_item(careful);
}

SCENARIO(back_off, "an item's lock is held while waiting for the list's")
{
  run(false);
}

SCENARIO(back_off_fixed, "the list's lock is only tried")
{
  run(true);
}
