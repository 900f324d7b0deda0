// tests.c: the kernel's half of punchtest. The grader uses its own copy.
//
// The journal makes a power cut leave the disk as it was after some operation. So looking at the
// blocks after every end_op covers every cut. Only the watched process touches this state.
#include "check.h"
#include "kernel/debug/order/observe.h"
#include "kernel/dev/channel.h"
#include "kernel/fs/file.h"
#include "kernel/fs/inode.h"
#include "watch.h"

#define CUT "a power cut after this end_op would leave "

static struct proc *watched;
static struct inode *ip;
static struct fs *fs;
static enum watch_mode mode;
static uint32_t free_at_start, held_at_start;
static int logged_before, changed;

static void
read_bytes(uint32_t block, uint32_t offset, void *to, size_t size)
{
  struct buf *b = fs_bread(fs, block);
  assert(b);
  memcpy(to, (char *)b->data + offset, size);
  brelse(b);
}

// The blocks in a tree of tables, each of which must be marked as in use.
static uint32_t
count_tree(uint32_t block, int depth)
{
  if(!block)
    return 0;
  uint32_t bit = block - fs->super.first_data_block, per_group = fs->super.blocks_per_group;
  struct ext2_group group;
  uint8_t byte;
  assert(group_read(fs, bit / per_group, &group) == 0);
  read_bytes(group.bitmap[BLOCKS], bit % per_group / 8, &byte, 1);
  check(byte >> bit % 8 & 1, CUT "block %u both free and in the file", block);
  if(depth == 0)
    return 1;

  uint32_t count = 1, *entries = kalloc();
  read_bytes(block, 0, entries, fs->block_size);
  for(uint32_t i = 0; i < fs->block_size / sizeof(*entries); i++)
    count += count_tree(entries[i], depth - 1);
  kfree(entries);
  return count;
}

// By the inode as the disk will have it, not by the copy in memory.
static uint32_t
count_file(void)
{
  struct ext2_inode raw;
  read_bytes(ip->block, ip->offset, &raw, sizeof(raw));
  uint32_t count = 0;
  for(int i = 0; i < NADDRS; i++)
    count += count_tree(raw.addrs[i], MAX(0, i + 1 - NDIRECT));
  check(raw.sectors == count * (fs->block_size / SECTOR_SIZE),
        CUT "a file of %u blocks whose inode says %u sectors", count, raw.sectors);
  return count;
}

static int (*real_transfer)(bool, uint32_t, void *const[], int, uint32_t);

static NORETURN void
cut_power(void)
{
  cprintf("the power is cut\n");
  run_exit(RUN_OK);
}

// The journal has the transaction by now, and some of its blocks may be in their places.
static int
transfer_until_inode(bool write, uint32_t sector, void *const pieces[], int count, uint32_t size)
{
  uint32_t inode_sector = ip->block * (fs->block_size / SECTOR_SIZE);
  if(write && inode_sector - sector < count * size / SECTOR_SIZE)
    cut_power();
  return real_transfer(write, sector, pieces, count, size);
}

static void
after_operation(void)
{
  check(changed <= MAXOPBLOCKS, "this operation changed %d blocks, and MAXOPBLOCKS is %d", changed,
        MAXOPBLOCKS);
  uint32_t freed = fs->super.free[BLOCKS] - free_at_start;
  if(mode == WATCH_STATE) {
    int lost = (int)(held_at_start - freed - count_file());
    check(lost == 0, CUT "%d blocks neither free nor in the file", lost);
  }
  if(mode == WATCH_CUT && freed > 0) {
    real_transfer = fs->disk->transfer;
    fs->disk->transfer = transfer_until_inode;
    log_sync(fs);
    cut_power();
  }
}

// The last thing that end_op does is to give back its turn, and it then holds nothing.
static void
observe(enum lock_event event, const void *lock, enum hold_mode how)
{
  if(myproc() != watched)
    return;
  if(lock == &fs->log.transaction && how == HOLD_READ && event == LOCK_ACQUIRED)
    logged_before = fs->log.count;
  if(lock == &fs->log.transaction && how == HOLD_READ && event == LOCK_RELEASING)
    changed = fs->log.count - logged_before;
  if(lock == &fs->log.turns && event == LOCK_RELEASED)
    after_operation();
}

// A descriptor of -1 ends the watch.
SYSCALL(63, watch)
{
  struct file *f;
  lock_unobserve(observe);
  if(argfd(0, NULL, &f) < 0 || !file_is_regular(f) || argint(1, (int *)&mode) < 0)
    return -1;
  ip = f->ip;
  fs = ip->fs;
  log_sync(fs);
  free_at_start = fs->super.free[BLOCKS];
  held_at_start = count_file();
  watched = myproc();
  lock_observe(observe);
  return 0;
}
