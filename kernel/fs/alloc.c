// alloc.c: handing out blocks and inode numbers, always the lowest that is free.
// super_lock guards the bitmaps and the counts. Bits are numbered through all the groups.
#include "kernel/fs/fs.h"
#include "lib/abi/errno.h"

#define GROUPS_PER_BLOCK(fs) ((fs)->block_size / sizeof(struct ext2_group))

static uint32_t
bits_per_group(struct fs *fs, enum resource kind)
{
  return kind == BLOCKS ? fs->super.blocks_per_group : fs->super.inodes_per_group;
}

static uint32_t
total_bits(struct fs *fs, enum resource kind)
{
  struct ext2_super *s = &fs->super;
  return kind == BLOCKS ? s->blocks_count - s->first_data_block : s->inodes_count;
}

static uint32_t
descriptor_block(struct fs *fs, uint32_t number)
{
  return fs->super.first_data_block + 1 + number / GROUPS_PER_BLOCK(fs);
}

static uint32_t
inode_table_blocks(struct fs *fs)
{
  return (fs->super.inodes_per_group * fs->inode_size - 1) / fs->block_size + 1;
}

static struct ext2_group *
descriptor_in(struct fs *fs, struct buf *b, uint32_t number)
{
  return (struct ext2_group *)b->data + number % GROUPS_PER_BLOCK(fs);
}

int
group_read(struct fs *fs, uint32_t number, struct ext2_group *group)
{
  struct buf *b = fs_bread(fs, descriptor_block(fs, number));
  if(!b)
    return -EIO;
  *group = *descriptor_in(fs, b, number);
  brelse(b);
  return 0;
}

int
groups_check(struct fs *fs)
{
  struct ext2_super *s = &fs->super;
  s->free[BLOCKS] = s->free[INODES] = 0;  // Linux lets these fall behind the groups' own
  fs->first_free[INODES] = fs->first_inode - 1;
  for(uint32_t number = 0; number < fs->ngroups; number++) {
    uint32_t start = s->first_data_block + number * s->blocks_per_group;
    uint32_t size = MIN(s->blocks_per_group, s->blocks_count - start);
    struct ext2_group group;
    if(group_read(fs, number, &group) < 0 || group.bitmap[BLOCKS] - start >= size ||
       group.bitmap[INODES] - start >= size || group.inode_table - start >= size ||
       group.inode_table - start + inode_table_blocks(fs) > size)
      return -EIO;
    s->free[BLOCKS] += group.free[BLOCKS];
    s->free[INODES] += group.free[INODES];
  }
  return 0;
}

// Does one of the blocks that these bits stand for hold the file system's own structure?
static bool
is_structure(struct fs *fs, const struct ext2_group *group, uint32_t bit, uint32_t count)
{
  uint32_t block = fs->super.first_data_block + bit;
  return block <= descriptor_block(fs, fs->ngroups - 1) || group->bitmap[BLOCKS] - block < count ||
         group->bitmap[INODES] - block < count ||
         (block < group->inode_table + inode_table_blocks(fs) &&
          group->inode_table < block + count);
}

// Add change to what a group has free.
static int
count_free(struct fs *fs, enum resource kind, uint32_t number, int change, bool is_directory)
{
  struct buf *b = fs_bread(fs, descriptor_block(fs, number));
  if(!b)
    return -EIO;
  struct ext2_group *group = descriptor_in(fs, b, number);
  group->free[kind] += change;
  fs->super.free[kind] += change;
  if(is_directory)
    group->directories -= change;
  log_write(fs, b);
  brelse(b);
  return 0;
}

// The first clear bit from bit on, or end.
static uint32_t
find_clear(const uint32_t *map, uint32_t bit, uint32_t end)
{
  for(; bit < end; bit = ROUND_DOWN(bit, 32) + 32) {
    uint32_t clear = ~map[bit / 32] >> bit % 32;
    if(clear)
      return MIN(bit + __builtin_ctz(clear), end);
  }
  return end;
}

static int
take_bit(struct fs *fs, enum resource kind, bool is_directory, uint32_t *taken)
{
  uint32_t per_group = bits_per_group(fs, kind), total = total_bits(fs, kind);
  uint32_t *next = &fs->first_free[kind];
  while(*next < total) {
    uint32_t number = *next / per_group, base = number * per_group;
    uint32_t end = MIN(per_group, total - base);
    struct ext2_group group;
    struct buf *b;
    if(group_read(fs, number, &group) < 0)
      return -EIO;
    if(group.free[kind] > 0) {
      if(!(b = fs_bread(fs, group.bitmap[kind])))
        return -EIO;
      uint32_t *map = b->data, bit = find_clear(map, *next - base, end);
      if(bit == end || (kind == BLOCKS && is_structure(fs, &group, base + bit, 1))) {
        brelse(b);
        return fs_damaged(fs, "a bitmap of group %u is wrong", number);
      }
      map[bit / 32] |= 1U << bit % 32;
      log_write(fs, b);
      brelse(b);
      *taken = base + bit;
      *next = *taken + 1;
      return count_free(fs, kind, number, -1, is_directory);
    }
    *next = base + end;
  }
  return -ENOSPC;
}

// The bits lie in one group.
static int
clear_bits(struct fs *fs, enum resource kind, bool is_directory, uint32_t first, uint32_t count)
{
  uint32_t per_group = bits_per_group(fs, kind), number = first / per_group;
  struct ext2_group group;
  struct buf *b;
  if(first >= total_bits(fs, kind) || count > total_bits(fs, kind) - first ||
     group_read(fs, number, &group) < 0 ||
     (kind == BLOCKS && is_structure(fs, &group, first, count)) ||
     !(b = fs_bread(fs, group.bitmap[kind])))
    return fs_damaged(fs, "a file has a block that no file may have");

  uint32_t *map = b->data, cleared = 0;
  for(uint32_t bit = first % per_group; cleared < count && (map[bit / 32] >> bit % 32 & 1); bit++) {
    map[bit / 32] &= ~(1U << bit % 32);
    cleared++;
  }
  log_write(fs, b);
  brelse(b);
  fs->first_free[kind] = MIN(fs->first_free[kind], first);
  if(cleared < count)
    return fs_damaged(fs, "a bitmap of group %u calls free what is in use", number);
  return count_free(fs, kind, number, (int)count, is_directory);
}

int
balloc(struct fs *fs, uint32_t *block)
{
  uint32_t bit = 0;
  acquiresleep(&fs->super_lock);
  int error = take_bit(fs, BLOCKS, false, &bit);
  releasesleep(&fs->super_lock);
  if(error)
    return error;
  *block = fs->super.first_data_block + bit;
  struct buf *b = bzeroed(fs->disk, *block);
  log_write(fs, b);
  brelse(b);
  return 0;
}

int
bfree(struct fs *fs, uint32_t block, uint32_t count)
{
  uint32_t bit = block - fs->super.first_data_block, per_group = fs->super.blocks_per_group;
  int error = 0;
  acquiresleep(&fs->super_lock);
  while(count > 0 && !error) {
    uint32_t n = MIN(count, per_group - bit % per_group);
    error = clear_bits(fs, BLOCKS, false, bit, n);
    bit += n;
    count -= n;
  }
  releasesleep(&fs->super_lock);
  return error;
}

int
inum_alloc(struct fs *fs, bool is_directory, uint32_t *inum)
{
  uint32_t bit = 0;
  acquiresleep(&fs->super_lock);
  int error = take_bit(fs, INODES, is_directory, &bit);
  releasesleep(&fs->super_lock);
  *inum = bit + 1;
  return error;
}

int
inum_free(struct fs *fs, bool is_directory, uint32_t inum)
{
  acquiresleep(&fs->super_lock);
  int error = clear_bits(fs, INODES, is_directory, inum - 1, 1);
  releasesleep(&fs->super_lock);
  return error;
}
