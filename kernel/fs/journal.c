// journal.c: writing transactions to the journal.
//
// Linux must revoke a block that held a table and now holds a file's data, or a replay would put
// the old table back. Here data goes through the journal too, so the newest copy always wins.
#include "kernel/fs/inode.h"
#include "kernel/fs/jbd2.h"
#include "lib/abi/errno.h"
#include "lib/string.h"

#define TAGS_PER_DESCRIPTOR 120  // these fit in the smallest block
#define JOURNAL_BLOCKS(count) ((count) + ((count)-1) / TAGS_PER_DESCRIPTOR + 2)

int
journal_map(struct fs *fs, uint32_t place, uint32_t *block)
{
  int error = bmap(fs->log.journal.inode, place, false, block);
  return error || *block == 0 || *block >= fs->super.blocks_count ? -EIO : 0;
}

int
journal_transfer(struct fs *fs, bool write, uint32_t place, void *data)
{
  uint32_t block;
  if(journal_map(fs, place, &block) < 0)
    return -EIO;
  return fs->disk->transfer(write, block * (fs->block_size / SECTOR_SIZE), &data, 1,
                            fs->block_size);
}

// Forget the transactions so far, and say that the next will be at head. The first flush puts
// their blocks home, and the second keeps us from overwriting what would still be replayed.
static int
restart(struct fs *fs, uint32_t head)
{
  struct journal *journal = &fs->log.journal;
  struct jbd2_super *super = (void *)fs->log.scratch;
  if(fs->disk->flush() < 0 || journal_transfer(fs, false, 0, super) < 0)
    return -EIO;
  journal->head = head;
  super->start = be32(head);
  super->sequence = be32(journal->sequence);
  return journal_transfer(fs, true, 0, super) < 0 ? -EIO : fs->disk->flush();
}

int
journal_empty(struct fs *fs)
{
  return fs->log.journal.head ? restart(fs, 0) : 0;
}

static void
append(struct fs *fs, struct batch *batch, void *data)
{
  uint32_t block;
  if(journal_map(fs, fs->log.journal.head++, &block) < 0)
    batch->error = -EIO;
  else
    batch_write(batch, block, data);
}

// The scratch block, made empty but for a header.
static struct jbd2_header *
start_block(struct fs *fs, enum jbd2_type type)
{
  struct jbd2_header *header = memset(fs->log.scratch, 0, fs->block_size);
  *header = (struct jbd2_header){ be32(JBD2_MAGIC), be32(type), be32(fs->log.journal.sequence) };
  return header;
}

static bool
needs_escape(const struct buf *b)
{
  return *(uint32_t *)b->data == be32(JBD2_MAGIC);
}

// A descriptor and its blocks.
static void
append_described(struct fs *fs, struct batch *batch, struct buf *blocks[], int count)
{
  struct jbd2_header *descriptor = start_block(fs, JBD2_DESCRIPTOR);
  struct jbd2_tag *tag = (void *)(descriptor + 1);
  for(int i = 0; i < count; i++) {
    tag->home = be32(blocks[i]->blockno);
    tag->flags = be32((i > 0 ? JBD2_SAME_UUID : 0) | (i == count - 1 ? JBD2_LAST_TAG : 0) |
                      (needs_escape(blocks[i]) ? JBD2_ESCAPED : 0));
    tag = (void *)(tag + 1) + (i == 0 ? JBD2_UUID_SIZE : 0);
  }
  append(fs, batch, descriptor);

  for(int i = 0; i < count; i++) {
    void *data = blocks[i]->data;
    if(needs_escape(blocks[i])) {  // on a copy, as other tasks may be reading the buffer
      batch_finish(batch);
      data = memcpy(fs->log.scratch, data, fs->block_size);
      fs->log.scratch[0] = 0;
    }
    append(fs, batch, data);
  }
  batch_finish(batch);
}

int
journal_commit(struct fs *fs, struct buf *blocks[], int count)
{
  struct journal *journal = &fs->log.journal;
  if(!journal->inode)
    return 0;
  bool fits = journal->head && journal->head + JOURNAL_BLOCKS(count) < journal->end;
  if(!fits && restart(fs, journal->first) < 0)
    return -EIO;

  struct batch batch = { .disk = fs->disk };
  for(int i = 0; i < count; i += TAGS_PER_DESCRIPTOR)
    append_described(fs, &batch, blocks + i, MIN(count - i, TAGS_PER_DESCRIPTOR));

  // The commit block must not reach the disk before the rest, nor after anything goes home.
  if(batch.error || fs->disk->flush() < 0 ||
     journal_transfer(fs, true, journal->head++, start_block(fs, JBD2_COMMIT)) < 0)
    return -EIO;
  journal->sequence++;
  return fs->disk->flush();
}

static bool
read_journal_super(struct fs *fs, struct jbd2_super *super)
{
  struct journal *journal = &fs->log.journal;
  if(iget_nameless(fs, fs->super.journal_inode, &journal->inode) < 0 ||
     journal->inode->type != T_FILE || journal_transfer(fs, false, 0, super) < 0)
    return false;
  journal->first = be32(super->first);
  journal->end = be32(super->end);
  journal->head = be32(super->start);
  journal->sequence = be32(super->sequence);

  uint32_t type = be32(super->header.type);
  return be32(super->header.magic) == JBD2_MAGIC &&
         (type == JBD2_SUPER_V1 || type == JBD2_SUPER_V2) &&
         be32(super->block_size) == fs->block_size && journal->end <= fs->super.blocks_count &&
         (uint64_t)journal->end * fs->block_size <= journal->inode->size && journal->first > 0 &&
         (uint64_t)journal->first + JOURNAL_BLOCKS(LOGSIZE) < journal->end &&
         (journal->head == 0 || (journal->head >= journal->first && journal->head < journal->end));
}

int
journal_open(struct fs *fs)
{
  struct jbd2_super *super = (void *)fs->log.scratch;
  if(!fs->super.journal_inode)
    return fs_refuse_features(fs, 1, "journal_dev");
  if(!read_journal_super(fs, super))
    return fs_refuse(fs, "its journal is damaged; run e2fsck");
  if(be32(super->header.type) == JBD2_SUPER_V2 &&
     (fs_refuse_features(fs, be32(super->incompat) & ~JBD2_INCOMPAT_REVOKE, JBD2_INCOMPAT_NAMES) ||
      fs_refuse_features(fs, be32(super->ro_compat), NULL)))
    return -EINVAL;
  if(!fs->log.journal.head)
    return 0;

  int error = journal_replay(fs);
  if(error || (error = journal_empty(fs)) < 0)
    return fs_refuse(fs, "its journal %s; run e2fsck",
                     error == -ENOMEM ? "needs more memory" : "cannot be replayed");
  return 0;
}
