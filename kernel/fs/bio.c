// bio.c: moving blocks between buffers and disks. A buffer's own lock guards all of it.
#include "kernel/fs/buf.h"
#include "kernel/panic.h"
#include "lib/string.h"

static int
transfer(struct buf *b, bool write)
{
  struct disk *disk = b->disk;
  if(disk->memory)
    return 0;  // data points into the disk itself
  return disk->transfer(write, b->blockno * (disk->block_size / SECTOR_SIZE), &b->data, 1,
                        disk->block_size);
}

static struct buf *
get_with_room(struct disk *disk, uint32_t blockno)
{
  struct buf *b = bget(disk, blockno);
  if(!b->valid)
    b->data = disk->memory ? disk->memory + blockno * disk->block_size : (void *)b->storage;
  return b;
}

struct buf *
bread(struct disk *disk, uint32_t blockno)
{
  struct buf *b = get_with_room(disk, blockno);
  if(!b->valid && transfer(b, false) < 0) {
    brelse(b);
    return NULL;
  }
  b->valid = true;
  return b;
}

struct buf *
bzeroed(struct disk *disk, uint32_t blockno)
{
  struct buf *b = get_with_room(disk, blockno);
  memset(b->data, 0, disk->block_size);
  b->valid = true;
  return b;
}

int
bwrite(struct buf *b)
{
  assert(holdingsleep(&b->lock));
  return transfer(b, true);
}
