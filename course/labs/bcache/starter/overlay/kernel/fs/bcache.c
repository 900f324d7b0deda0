// bcache.c: a block cache with one lock and no index. This file stands in for Clew's own, and
// kernel/fs/buf.h says what each function must do.
// cache_lock guards hand, and each buffer's disk, blockno and refcnt.
#include "kernel/fs/buf.h"
#include "kernel/panic.h"

static struct spinlock cache_lock;
static struct buf buffers[NBUF];
static int hand;  // the next buffer to consider for eviction

void
binit(void)
{
  initlock(&cache_lock, "bcache");
  for(struct buf *b = buffers; b < buffers + NBUF; b++)
    initsleeplock(&b->lock, "buffer");
}

static struct buf *
find(struct disk *disk, uint32_t blockno)
{
  for(struct buf *b = buffers; b < buffers + NBUF; b++)
    if(b->disk == disk && b->blockno == blockno)
      return b;
  return NULL;
}

static struct buf *
evict(void)
{
  for(int tries = 0; tries < NBUF; tries++) {
    struct buf *b = &buffers[hand];
    hand = (hand + 1) % NBUF;
    if(b->refcnt == 0)
      return b;
  }
  panic("every buffer is in use");
}

struct buf *
bget(struct disk *disk, uint32_t blockno)
{
  acquire(&cache_lock);
  struct buf *b = find(disk, blockno);
  if(!b) {
    b = evict();
    b->disk = disk;
    b->blockno = blockno;
    b->valid = false;
  }
  b->refcnt++;
  release(&cache_lock);
  acquiresleep(&b->lock);
  return b;
}

void
brelse(struct buf *b)
{
  releasesleep(&b->lock);
  bunpin(b);
}

void
bpin(struct buf *b)
{
  acquire(&cache_lock);
  b->refcnt++;
  release(&cache_lock);
}

void
bunpin(struct buf *b)
{
  acquire(&cache_lock);
  b->refcnt--;
  release(&cache_lock);
}
