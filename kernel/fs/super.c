// super.c: the superblock: deciding whether a disk can be mounted, and marking it clean or not.
// Nothing on a disk is believed unchecked, and a refused disk is not written to.
#include "kernel/fs/inode.h"
#include "kernel/printf.h"
#include "lib/abi/errno.h"
#include "lib/string.h"

#define INCOMPAT_NAMES                                                                             \
  "compression filetype needs_recovery journal_dev meta_bg unknown extent 64bit mmp flex_bg "      \
  "ea_inode unknown dirdata metadata_csum_seed large_dir inline_data encrypt casefold"
#define RO_COMPAT_NAMES                                                                            \
  "sparse_super large_file btree_dir huge_file uninit_bg dir_nlink extra_isize snapshot quota "    \
  "bigalloc metadata_csum replica read-only project shared_blocks verity orphan_present"

static void
complain(struct fs *fs, const char *verdict, const char *fmt, va_list args)
{
  char why[256];
  vformat_string(why, sizeof(why), fmt, args);
  cprintf("clew: %s %s: %s\n", fs->name, verdict, why);
}

int
fs_refuse(struct fs *fs, const char *fmt, ...)
{
  va_list args;
  va_start(args, fmt);
  complain(fs, "is not mounted", fmt, args);
  va_end(args);
  return -EINVAL;
}

int
fs_damaged(struct fs *fs, const char *fmt, ...)
{
  va_list args;
  va_start(args, fmt);
  if(!__atomic_exchange_n(&fs->damaged, true, __ATOMIC_SEQ_CST))
    complain(fs, "is damaged, and takes no changes until e2fsck has repaired it", fmt, args);
  va_end(args);
  return -EIO;
}

bool
fs_is_damaged(struct fs *fs)
{
  return __atomic_load_n(&fs->damaged, __ATOMIC_RELAXED);
}

struct buf *
fs_bread(struct fs *fs, uint32_t block)
{
  struct buf *b = block < fs->super.blocks_count ? bread(fs->disk, block) : NULL;
  if(!b)
    fs_damaged(fs, "block %u cannot be read", block);
  return b;
}

static void
name_features(struct sink *out, uint32_t features, const char *names)
{
  for(; features && names; features >>= 1) {
    const char *end = strchr(names, ' ');
    if(features & 1)
      format(out, " %.*s", (int)(end ? (size_t)(end - names) : strlen(names)), names);
    names = end ? end + 1 : NULL;
  }
  if(features)
    format(out, " unknown");
}

static int
refuse_features(struct fs *fs, const char *list)
{
  return *list ? fs_refuse(fs, "it has features that Clew lacks:%s", list) : 0;
}

int
fs_refuse_features(struct fs *fs, uint32_t features, const char *names)
{
  char list[200];
  struct string_sink out = string_sink(list, sizeof(list));
  name_features(&out.sink, features, names);
  return refuse_features(fs, list);
}

static int
check_features(struct fs *fs)
{
  const uint32_t incompat = EXT2_INCOMPAT_FILETYPE | EXT2_INCOMPAT_RECOVER;
  const uint32_t ro_compat = EXT2_RO_COMPAT_SPARSE_SUPER | EXT2_RO_COMPAT_LARGE_FILE;
  char list[200];
  struct string_sink out = string_sink(list, sizeof(list));
  name_features(&out.sink, fs->super.incompat & ~incompat, INCOMPAT_NAMES);
  name_features(&out.sink, fs->super.ro_compat & ~ro_compat, RO_COMPAT_NAMES);
  return refuse_features(fs, list);
}

// This goes around the cache, whose block size the superblock decides.
static int
transfer_super(struct fs *fs, struct ext2_super *super, bool write)
{
  void *piece = super;
  return fs->disk->transfer(write, EXT2_SUPER_OFFSET / SECTOR_SIZE, &piece, 1, sizeof(*super));
}

static bool
sizes_make_sense(struct fs *fs)
{
  struct ext2_super *s = &fs->super;
  uint32_t bits = 8 * fs->block_size;
  if(s->first_data_block != EXT2_SUPER_OFFSET / fs->block_size ||
     s->blocks_count <= s->first_data_block || s->blocks_per_group < 256 ||
     s->blocks_per_group > bits || s->inodes_per_group == 0 || s->inodes_per_group > bits)
    return false;
  fs->ngroups = (s->blocks_count - s->first_data_block - 1) / s->blocks_per_group + 1;
  return s->inodes_count == (uint64_t)fs->ngroups * s->inodes_per_group &&
         s->inodes_count <= INT32_MAX && fs->first_inode >= 11 &&
         fs->first_inode <= s->inodes_count && fs->inode_size >= sizeof(struct ext2_inode) &&
         fs->block_size % fs->inode_size == 0;
}

static int
read_super(struct fs *fs)
{
  struct ext2_super *s = &fs->super;
  if(fs->disk->sectors < 4 || transfer_super(fs, s, false) < 0 || s->magic != EXT2_MAGIC)
    return fs_refuse(fs, "the disk holds no ext2 file system");
  if(check_features(fs) < 0)
    return -EINVAL;
  if(s->log_block_size > 2)
    return fs_refuse(fs, "its blocks are larger than %d bytes", MAX_BLOCK_SIZE);

  fs->block_size = 1024 << s->log_block_size;
  fs->inode_size = s->revision ? s->inode_size : 128;
  fs->first_inode = s->revision ? s->first_inode : 11;
  if(s->revision > 1 || !sizes_make_sense(fs) ||
     (fs->disk->block_size && fs->disk->block_size != fs->block_size))
    return fs_refuse(fs, "its superblock is damaged; run e2fsck");
  if(s->blocks_count > fs->disk->sectors / (fs->block_size / SECTOR_SIZE))
    return fs_refuse(fs, "the disk is shorter than the file system on it");
  fs->disk->block_size = fs->block_size;
  return 0;
}

static void
set_marks(struct fs *fs, struct ext2_super *super, bool changing)
{
  super->state = fs->super.state | (fs_is_damaged(fs) ? EXT2_STATE_ERRORS : 0);
  super->incompat &= ~EXT2_INCOMPAT_RECOVER;
  if(changing && fs->log.journal.inode)
    super->incompat |= EXT2_INCOMPAT_RECOVER;
  else if(changing)
    super->state &= ~EXT2_STATE_CLEAN;
}

// Starts from the disk's copy, since ours may hold changes that have not been committed.
int
super_mark(struct fs *fs, bool changing)
{
  struct ext2_super *super = (void *)fs->log.scratch;
  if(fs->disk->flush() < 0 || transfer_super(fs, super, false) < 0)
    return -EIO;
  set_marks(fs, super, changing);
  return transfer_super(fs, super, true) < 0 ? -EIO : fs->disk->flush();
}

int
super_log(struct fs *fs)
{
  struct buf *b = fs_bread(fs, fs->super.first_data_block);
  if(!b)
    return -EIO;
  struct ext2_super *super = b->data + EXT2_SUPER_OFFSET % fs->block_size;
  *super = fs->super;
  set_marks(fs, super, true);
  log_write(fs, b);
  brelse(b);
  return 0;
}

int
fs_mount(struct fs *fs, struct disk *disk, const char *name, int dev)
{
  fs->name = name;
  fs->dev = dev;
  fs->disk = disk;
  initsleeplock(&fs->rename_lock, "rename");
  initsleeplock(&fs->load_lock, "inode load");
  initsleeplock(&fs->super_lock, "superblock");
  list_init(&fs->orphans);
  log_init(fs);

  if(read_super(fs) < 0)
    return -EINVAL;
  // A replay may rewrite the superblock too.
  if((fs->super.compat & EXT2_COMPAT_JOURNAL) && (journal_open(fs) < 0 || read_super(fs) < 0))
    return -EINVAL;
  struct inode *root;
  if(groups_check(fs) < 0 || iget(fs, EXT2_ROOT_INODE, &root) < 0 || root->type != T_DIR)
    return fs_refuse(fs, "its groups or its top directory are damaged; run e2fsck");
  fs->root = root;

  if(fs->super.state != EXT2_STATE_CLEAN)
    cprintf("clew: %s has errors or was cut off while being written; run e2fsck\n", name);
  fs->log.marked = fs->super.incompat & EXT2_INCOMPAT_RECOVER;
  orphans_recover(fs);
  log_sync(fs);
  return 0;
}
