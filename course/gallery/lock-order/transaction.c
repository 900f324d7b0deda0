// From xv6-public, fixed by commit 5053dd6a6d. A transaction is no lock, only a count with sleep
// and wakeup, but a task that starts one may wait for those under way. write locked an inode and
// then started a transaction; open did the reverse. (This story is worked out from the fix.)
// Two calls let the checker see it.
#include "kernel/scenario.h"

enum { ROOM = 3 };

static struct {
  struct spinlock lock;
  int outstanding;
  struct lock transaction;
} journal;

static struct sleeplock inode;

static void
start_transaction(void)
{
  acquire(&journal.lock);
  while(journal.outstanding == ROOM)
    sleep(&journal, &journal.lock);
  journal.outstanding++;
  lock_acquired(&journal.transaction, "transaction", HOLD_SHARED);  // tells the checker
  release(&journal.lock);
}

static void
end_transaction(void)
{
  acquire(&journal.lock);
  journal.outstanding--;
  lock_released(&journal.transaction);
  wakeup(&journal);
  release(&journal.lock);
}

static void
open_file(void)
{
  start_transaction();   // open starts
  acquiresleep(&inode);  // open locks
  releasesleep(&inode);
  end_transaction();
}

static void
write_file(bool careful)
{
  if(careful)
    start_transaction();
  acquiresleep(&inode);  // write locks
  if(!careful)
    start_transaction();  // write starts
  releasesleep(&inode);
  end_transaction();
}

static void
run(bool careful)
{
  initlock(&journal.lock, "journal");
  initsleeplock(&inode, "inode");
  open_file();
  write_file(careful);
}

SCENARIO(transaction, "an inode and a home-made lock are taken in either order")
{
  run(false);
}

SCENARIO(transaction_fixed, "the transaction always starts first")
{
  run(true);
}
