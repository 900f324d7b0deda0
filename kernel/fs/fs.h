// fs.h: a mounted ext2 file system. Errors are negative error numbers.
//
// Locks are taken in this order:
//   rename_lock, the transaction, a directory, an inode in it, load_lock or super_lock,
//   one buffer, the disk's own lock.
#pragma once

#include "kernel/fs/buf.h"
#include "kernel/fs/ext2.h"
#include "kernel/fs/log.h"

struct fs {
  // These are fixed once it is mounted.
  const char *name;  // where it is mounted
  int dev;
  struct disk *disk;
  uint32_t block_size, inode_size, first_inode, ngroups;
  struct inode *root;

  bool damaged;  // set atomically, and for good

  struct sleeplock rename_lock;  // while it is held, no directory changes its parent
  struct sleeplock load_lock;    // held to bring an inode into the cache

  struct sleeplock super_lock;  // guards these, the bitmaps and the groups' counts
  struct ext2_super super;      // only its free counts and last_orphan change
  uint32_t first_free[2];       // every bit before this one is in use
  struct list orphans;          // the head of the disk's list comes last

  struct log log;
};

// mount.c

extern struct fs root_fs, disk_fs;

// /mnt, if the machine has a disk. disk_fs.root hides it, unless the disk was refused.
extern struct inode *mount_point;

// super.c

// Check the disk, replay its journal and load its root. On failure, say why on the console.
int fs_mount(struct fs *fs, struct disk *disk, const char *name, int dev);

// Say on the console that the disk cannot be mounted, and why. Returns -EINVAL.
int fs_refuse(struct fs *fs, const char *fmt, ...) PRINTF_LIKE(2, 3);

// The same if any bit of features is set. names has a word for each bit, from bit 0.
int fs_refuse_features(struct fs *fs, uint32_t features, const char *names);

// The disk holds something impossible. Say so once, and begin no more changes. Returns -EIO.
int fs_damaged(struct fs *fs, const char *fmt, ...) PRINTF_LIKE(2, 3);
bool fs_is_damaged(struct fs *fs);

// bread for a block number that may be wrong. NULL means that fs_damaged has been called.
struct buf *fs_bread(struct fs *fs, uint32_t block);

// Tell the disk whether it is being changed, so that after a power cut it is known to need care.
int super_mark(struct fs *fs, bool changing);

// Add the superblock to the transaction that is about to commit.
int super_log(struct fs *fs);

// alloc.c. All but the first two need a transaction.

int group_read(struct fs *fs, uint32_t number, struct ext2_group *group);

// Check every group's descriptor, and add up what is free.
int groups_check(struct fs *fs);

// A new block, filled with zeros.
int balloc(struct fs *fs, uint32_t *block);
int bfree(struct fs *fs, uint32_t block, uint32_t count);

int inum_alloc(struct fs *fs, bool is_directory, uint32_t *inum);
int inum_free(struct fs *fs, bool is_directory, uint32_t inum);
