// tests.c: the tests of the lab "bcache". The grader uses its own copy.
// The cache does no I/O, so these disks are only names.
#include "check.h"
#include "kernel/bootargs.h"
#include "kernel/debug/order/observe.h"
#include "kernel/fs/buf.h"
#include "kernel/proc/sched.h"

static struct disk disks[2];

// Mounting calls binit(), and a scenario mounts nothing.
static void
start_cache(void)
{
  if(bootarg("scenario"))
    binit();
}
ON_BOOT(start_cache);

// Like bread: a block's first two words are its own disk and number.
static struct buf *
read_block(int disk, uint32_t blockno, bool *was_cached)
{
  struct buf *b = bget(&disks[disk], blockno);
  check(holdingsleep(&b->lock), "bget must return the buffer locked");
  check(b->disk == &disks[disk] && b->blockno == blockno,
        "bget(%u) gave block %u, or another disk's", blockno, b->blockno);
  *was_cached = b->valid;
  if(!b->valid) {
    b->storage[0] = disk;
    b->storage[1] = blockno;
    b->valid = true;
  }
  check(b->storage[0] == (uint32_t)disk && b->storage[1] == blockno,
        "block %u is marked valid, and holds the bytes of block %u", blockno, b->storage[1]);
  return b;
}

static bool
touch(int disk, uint32_t blockno)
{
  bool was_cached;
  brelse(read_block(disk, blockno, &was_cached));
  return was_cached;
}

enum { BLOCKS = 64 };

static struct use {
  const struct lock *lock;
  int blocks;     // that it was taken for
  uint32_t last;  // of those
} uses[4 * BLOCKS];
static uint32_t current_block;

static void
count_use(enum lock_event event, const void *object, UNUSED enum hold_mode mode)
{
  if(event != LOCK_ACQUIRED || object == &sched_lock || !myproc() || mycpu()->interrupt_depth)
    return;
  struct use *use = uses;
  while(use < uses + NELEM(uses) - 1 && use->lock && use->lock != object)
    use++;
  *use = (struct use){ object, use->blocks + (use->last != current_block), current_block };
}

SCENARIO(cache_spread, "hits on different blocks take different locks")
{
  for(uint32_t blockno = 1; blockno <= BLOCKS; blockno++)
    touch(0, blockno);
  lock_observe(count_use);
  for(current_block = 1; current_block <= BLOCKS; current_block++)
    check(touch(0, current_block), "block %u was evicted from a cache with room", current_block);
  lock_unobserve(count_use);
  for(struct use *use = uses; use < uses + NELEM(uses) && use->lock; use++)
    check(use->blocks <= BLOCKS / 4, "%d of %d hits took the lock \"%s\"; the limit is %d",
          use->blocks, BLOCKS, use->lock->name, BLOCKS / 4);
}

SCENARIO(cache_capacity, "any NBUF blocks fit, and pinned ones stay")
{
  static struct buf *pinned[NBUF - 1];
  const uint32_t stride = 16 * 13 * 17 * 31;  // likely to put them all in one bucket
  bool was_cached;
  for(size_t i = 0; i < NELEM(pinned); i++) {
    pinned[i] = read_block(i % 2, i / 2 * stride, &was_cached);
    bpin(pinned[i]);
    brelse(pinned[i]);
  }
  for(uint32_t blockno = 1; blockno <= BLOCKS; blockno++)
    touch(0, blockno);
  for(size_t i = 0; i < NELEM(pinned); i++) {
    struct buf *b = read_block(i % 2, i / 2 * stride, &was_cached);
    check(b == pinned[i] && was_cached, "pinned block %u was evicted", b->blockno);
    brelse(b);
    bunpin(b);
  }
}

static void
read_at_random(void *seed)
{
  uint32_t random = (uint32_t)seed;
  for(int i = 0; i < 2 * NBUF; i++) {
    random = random * 1664525 + 1013904223;
    touch(random >> 31, (random >> 8) % (2 * NBUF));
  }
}

SCENARIO(cache_eviction, "threads read far more blocks than fit")
{
  run_threads("reader", 3, read_at_random);
}

static struct buf *given[3];

// All miss on one block, and each then misses on one of its own.
static void
read_together(void *number)
{
  bool was_cached;
  struct buf *b = given[(int)number] = read_block(0, 1000, &was_cached);
  bpin(b);
  brelse(b);
  touch(0, 2000 + (int)number);
  bunpin(b);
}

SCENARIO(cache_crowd, "three threads miss on one block at once")
{
  bool was_cached;
  run_threads("reader", NELEM(given), read_together);
  struct buf *b = read_block(0, 1000, &was_cached);
  for(size_t i = 0; i < NELEM(given); i++)
    check(given[i] == b, "block 1000 was given two buffers");
  check(b->refcnt == 1, "one task has the buffer, and its refcnt is %d", b->refcnt);
  brelse(b);
}
