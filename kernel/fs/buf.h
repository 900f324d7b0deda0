// buf.h: the block cache, which holds one copy of each block in use and lets one task at a time
// have it. A task holds at most one buffer, so buffers need no order among themselves.
#pragma once

#include "kernel/dev/block.h"
#include "kernel/sync/sleeplock.h"
#include "lib/list.h"

#define NBUF 512

struct buf {
  // The cache's own locks guard these. The first two stay the same while refcnt is above 0.
  struct disk *disk;
  uint32_t blockno;
  int refcnt;
  struct list hash_link, lru_link;

  struct sleeplock lock;  // guards the rest
  bool valid;             // data holds the block
  bool logged;            // it is part of the running transaction
  void *data;             // storage, or the block's place in a RAM disk
  uint32_t storage[MAX_BLOCK_SIZE / 4];
};

// bcache.c decides which blocks stay in memory, and does no I/O.

void binit(void);

// The block's buffer, locked. If it held another block before, valid is false.
struct buf *bget(struct disk *disk, uint32_t blockno);
void brelse(struct buf *b);

// Keep a buffer in the cache after brelse, until bunpin.
void bpin(struct buf *b);
void bunpin(struct buf *b);

// bio.c moves the bytes.

// The block's buffer, locked and valid, or NULL if the disk fails.
struct buf *bread(struct disk *disk, uint32_t blockno);

// The same for a block whose old bytes are not wanted. It comes filled with zeros.
struct buf *bzeroed(struct disk *disk, uint32_t blockno);

// Write a locked buffer now. The file system uses log_write instead. Returns 0 or -EIO.
int bwrite(struct buf *b);
