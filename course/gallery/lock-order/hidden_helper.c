// From xv6-public, fixed by commit d63ac118e8. fork kept the process table locked while a helper
// took the inode cache's lock, and iunlock kept that one while wakeup took the process table's.
// Neither function names the second lock.
#include "kernel/scenario.h"

static struct spinlock table_lock, cache_lock;
static int references, awake;

static void
copy_reference(void)
{
  acquire(&cache_lock);  // deep in one helper
  references++;
  release(&cache_lock);
}

static void
wake_waiters(void)
{
  acquire(&table_lock);  // deep in the other
  awake++;
  release(&table_lock);
}

static void
copy_process(bool careful)
{
  acquire(&table_lock);  // fork locks the table
  if(careful)
    release(&table_lock);
  copy_reference();  // fork calls its helper
  if(!careful)
    release(&table_lock);
}

static void
unlock_inode(void)
{
  acquire(&cache_lock);  // iunlock locks the cache
  wake_waiters();        // iunlock calls its helper
  release(&cache_lock);
}

static void
run(bool careful)
{
  initlock(&table_lock, "process table");
  initlock(&cache_lock, "inode cache");
  copy_process(careful);
  unlock_inode();
}

SCENARIO(hidden_helper, "each of two locks is taken in a helper, under the other")
{
  run(false);
}

SCENARIO(hidden_helper_fixed, "one side lets go before it calls its helper")
{
  run(true);
}
