// bcache.c: a hashed block cache. A bucket's lock guards its list and its buffers' refcnt.
// evict_lock, taken first, guards hand and lets one task at a time change a buffer's identity.
// Nobody holds two buckets' locks.
#include "kernel/fs/buf.h"
#include "kernel/panic.h"

#define NBUCKET 31

static struct bucket {
  struct spinlock lock;
  struct list buffers;
} buckets[NBUCKET];

static struct spinlock evict_lock;
static struct buf buffers[NBUF];
static int hand;

static struct bucket *
bucket_of(uint32_t blockno)
{
  return &buckets[blockno % NBUCKET];
}

void
binit(void)
{
  initlock(&evict_lock, "evict");
  for(int i = 0; i < NBUCKET; i++) {
    initlock(&buckets[i].lock, "bucket");
    list_init(&buckets[i].buffers);
  }
  for(int i = 0; i < NBUF; i++) {
    initsleeplock(&buffers[i].lock, "buffer");
    buffers[i].blockno = i;  // of no disk
    list_append(&bucket_of(i)->buffers, &buffers[i].hash_link);
  }
}

// The block's buffer with a new reference, or NULL.
static struct buf *
find(struct disk *disk, uint32_t blockno)
{
  struct bucket *bucket = bucket_of(blockno);
  struct buf *found = NULL;
  acquire(&bucket->lock);
  list_for_each(b, &bucket->buffers, struct buf, hash_link) {
    if(b->disk == disk && b->blockno == blockno) {
      b->refcnt++;
      found = b;
    }
  }
  release(&bucket->lock);
  return found;
}

// An unused buffer, taken out of its bucket so that nobody can find it.
static struct buf *
evict(void)
{
  for(int tries = 0; tries < 2 * NBUF; tries++) {
    struct buf *b = &buffers[hand];
    hand = (hand + 1) % NBUF;
    struct bucket *old = bucket_of(b->blockno);
    acquire(&old->lock);
    bool unused = b->refcnt == 0;
    if(unused)
      list_remove(&b->hash_link);
    release(&old->lock);
    if(unused)
      return b;
  }
  panic("every buffer is in use");
}

static struct buf *
bring_in(struct disk *disk, uint32_t blockno)
{
  struct bucket *home = bucket_of(blockno);
  struct buf *b = evict();
  acquire(&home->lock);
  b->disk = disk;
  b->blockno = blockno;
  b->valid = false;
  b->refcnt = 1;
  list_append(&home->buffers, &b->hash_link);
  release(&home->lock);
  return b;
}

struct buf *
bget(struct disk *disk, uint32_t blockno)
{
  struct buf *b = find(disk, blockno);
  if(!b) {
    acquire(&evict_lock);
    b = find(disk, blockno);  // another task may have brought it in while we held no lock
    if(!b)
      b = bring_in(disk, blockno);
    release(&evict_lock);
  }
  acquiresleep(&b->lock);
  return b;
}

void
brelse(struct buf *b)
{
  releasesleep(&b->lock);
  bunpin(b);
}

// The caller's reference keeps the buffer in its bucket.
static void
add_references(struct buf *b, int count)
{
  struct bucket *bucket = bucket_of(b->blockno);
  acquire(&bucket->lock);
  b->refcnt += count;
  release(&bucket->lock);
}

void
bpin(struct buf *b)
{
  add_references(b, 1);
}

void
bunpin(struct buf *b)
{
  add_references(b, -1);
}
