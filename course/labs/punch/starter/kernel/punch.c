// punch.c: making a hole in the middle of a file. The inode's lock guards its tables.
#include "kernel/fs/file.h"
#include "kernel/fs/inode.h"
#include "kernel/scenario.h"

// Where a block's number is kept: entry index of a table, or of ip->addrs if table is 0.
struct slot {
  uint32_t table, index;
};

// Find the slot for the file's nth block. False if a table on the way is missing, and then the
// block is a hole. The caller holds ip's lock, and no buffer.
static UNUSED bool
find_slot(struct inode *ip, uint32_t n, struct slot *slot)
{
  *slot = (struct slot){ 0, n };
  if(n < NDIRECT)
    return true;
  uint32_t entries = ip->fs->block_size / sizeof(uint32_t), span = 1, tree = NDIRECT;
  for(n -= NDIRECT; n / span >= entries; tree++) {
    span *= entries;
    n -= span;
  }
  for(slot->table = ip->addrs[tree]; slot->table && span > 1; span /= entries) {
    struct buf *b = fs_bread(ip->fs, slot->table);
    if(!b)
      return false;
    slot->table = ((uint32_t *)b->data)[n / span];
    brelse(b);
    n %= span;
  }
  slot->index = n;
  return slot->table != 0;
}

// int punch(int fd, int offset, int length)
SYSCALL(22, punch)
{
  // TODO
  return -1;
}
