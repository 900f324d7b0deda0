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
static bool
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

// Free the file's nth block, which is at block on the disk.
static int
free_block(struct inode *ip, uint32_t n, uint32_t block)
{
  struct slot slot;
  if(!find_slot(ip, n, &slot))
    return -1;
  if(slot.table) {
    struct buf *b = fs_bread(ip->fs, slot.table);
    if(!b)
      return -1;
    ((uint32_t *)b->data)[slot.index] = 0;
    log_write(ip->fs, b);
    brelse(b);
  } else {
    ip->addrs[slot.index] = 0;
  }
  ip->sectors -= ip->fs->block_size / SECTOR_SIZE;
  iupdate(ip);
  return bfree(ip->fs, block, 1);
}

static int
zero_bytes(struct fs *fs, uint32_t block, uint32_t from, uint32_t count)
{
  struct buf *b = fs_bread(fs, block);
  if(!b)
    return -1;
  memset((char *)b->data + from, 0, count);
  log_write(fs, b);
  brelse(b);
  return 0;
}

// Punch from *at towards end, as far as the first block that is not a hole already. That is
// little enough for one operation, and leaves the file whole.
static int
punch_step(struct inode *ip, uint32_t *at, uint32_t end)
{
  uint32_t size = ip->fs->block_size;
  while(*at < MIN(end, ip->size)) {
    uint32_t n = *at / size, from = *at % size, count = MIN(size - from, end - *at), block;
    if(bmap(ip, n, false, &block) < 0)
      return -1;
    *at += count;
    if(block)
      return count == size ? free_block(ip, n, block) : zero_bytes(ip->fs, block, from, count);
  }
  *at = end;
  return 0;
}

SYSCALL(22, punch)
{
  struct file *f;
  int offset, length, error = 0;
  if(argfd(0, NULL, &f) < 0 || argint(1, &offset) < 0 || argint(2, &length) < 0)
    return -1;
  if(!file_is_regular(f) || !f->writable || offset < 0 || length < 0)
    return -1;

  struct inode *ip = f->ip;
  for(uint32_t at = offset, end = at + length; at < end && !error;) {
    if(begin_op(ip->fs) < 0)
      return -1;
    ilock(ip);
    error = punch_step(ip, &at, end);
    iunlock(ip);
    end_op(ip->fs);
  }
  return error ? -1 : 0;
}
