// replay.c: finishing, at mount, the transactions that were committed before a power cut.
// The journal is read three times, and the disk changes only in the last.
#include "kernel/fs/fs.h"
#include "kernel/fs/jbd2.h"
#include "kernel/mm/kmalloc.h"
#include "kernel/printf.h"
#include "lib/abi/errno.h"

#define NBUCKET 1021

enum pass {
  FIND_END,  // count the transactions that have their commit block
  CHECK,     // check their block numbers, and note which are revoked
  APPLY,
};

struct revoked {
  uint32_t block;
  uint32_t transaction;  // the last that revoked it
  struct revoked *next;
};

struct replay {
  struct fs *fs;
  enum pass pass;
  uint32_t place;        // of the next block to read
  uint32_t seen;         // blocks passed, so that we go round the ring only once
  uint32_t transaction;  // counted from 0
  uint32_t committed;
};

static struct revoked *buckets[NBUCKET];

static struct revoked *
find_revoked(uint32_t block)
{
  struct revoked *entry = buckets[block % NBUCKET];
  while(entry && entry->block != block)
    entry = entry->next;
  return entry;
}

static int
note_revoked(struct replay *r, const struct jbd2_revoke *list)
{
  uint32_t size = be32(list->size);
  if(size < sizeof(*list) || size > r->fs->block_size)
    return -EIO;
  for(uint32_t i = 0; i < (size - sizeof(*list)) / sizeof(list->blocks[0]); i++) {
    uint32_t block = be32(list->blocks[i]);
    struct revoked *entry = find_revoked(block);
    if(!entry) {
      if(!(entry = kmalloc(sizeof(*entry))))
        return -ENOMEM;
      *entry = (struct revoked){ .block = block, .next = buckets[block % NBUCKET] };
      buckets[block % NBUCKET] = entry;
    }
    entry->transaction = r->transaction;
  }
  return 0;
}

static void
forget_revoked(void)
{
  for(int i = 0; i < NBUCKET; i++) {
    for(struct revoked *entry; (entry = buckets[i]);) {
      buckets[i] = entry->next;
      kmfree(entry);
    }
  }
}

// Return the next place in the ring, and move past it.
static uint32_t
advance(struct replay *r)
{
  struct journal *journal = &r->fs->log.journal;
  uint32_t place = r->place;
  r->place = place + 1 == journal->end ? journal->first : place + 1;
  r->seen++;
  return place;
}

// This goes through the cache, which may already hold the block.
static int
copy_home(struct fs *fs, uint32_t from, uint32_t home, bool escaped)
{
  struct buf *b = bzeroed(fs->disk, home);
  int error =
      fs->disk->transfer(false, from * (fs->block_size / SECTOR_SIZE), &b->data, 1, fs->block_size);
  if(escaped)
    *(uint32_t *)b->data = be32(JBD2_MAGIC);
  if(!error)
    error = bwrite(b);
  brelse(b);
  return error;
}

static int
follow_tag(struct replay *r, uint32_t home, uint32_t flags)
{
  uint32_t place = advance(r), from;
  if(r->pass == FIND_END)
    return 0;
  if(home >= r->fs->super.blocks_count || journal_map(r->fs, place, &from) < 0)
    return -EIO;
  struct revoked *revoked = find_revoked(home);
  if(r->pass == CHECK || (revoked && revoked->transaction >= r->transaction))
    return 0;
  return copy_home(r->fs, from, home, flags & JBD2_ESCAPED);
}

static int
follow_descriptor(struct replay *r, const void *block)
{
  int error = 0;
  uint32_t flags = 0, at = sizeof(struct jbd2_header);
  while(!error && !(flags & JBD2_LAST_TAG) && at + sizeof(struct jbd2_tag) <= r->fs->block_size) {
    const struct jbd2_tag *tag = block + at;
    flags = be32(tag->flags);
    error = follow_tag(r, be32(tag->home), flags);
    at += sizeof(*tag) + (flags & JBD2_SAME_UUID ? 0 : JBD2_UUID_SIZE);
  }
  return error;
}

// The journal ends at the first block that is not from the transaction that we expect.
static int
run_pass(struct replay *r, enum pass pass)
{
  struct journal *journal = &r->fs->log.journal;
  struct jbd2_header *header = (void *)r->fs->log.scratch;
  *r = (struct replay){ r->fs, pass, .place = journal->head, .committed = r->committed };
  int error = 0;
  while(!error && r->seen < journal->end - journal->first &&
        (pass == FIND_END || r->transaction < r->committed)) {
    if(journal_transfer(r->fs, false, advance(r), header) < 0)
      return -EIO;
    if(be32(header->magic) != JBD2_MAGIC ||
       be32(header->sequence) != journal->sequence + r->transaction)
      break;
    if(be32(header->type) == JBD2_DESCRIPTOR)
      error = follow_descriptor(r, header);
    else if(be32(header->type) == JBD2_REVOKE)
      error = pass == CHECK ? note_revoked(r, (void *)header) : 0;
    else if(be32(header->type) == JBD2_COMMIT)
      r->transaction++;
    else
      break;
  }
  if(pass == FIND_END)
    r->committed = r->transaction;
  return error;
}

int
journal_replay(struct fs *fs)
{
  struct replay r = { .fs = fs };
  int error = 0;
  for(enum pass pass = FIND_END; pass <= APPLY && !error; pass++)
    error = run_pass(&r, pass);
  forget_revoked();
  if(error)
    return error;
  // Skip a number too: part of an unfinished transaction may lie in the ring under it.
  fs->log.journal.sequence += r.committed + 1;
  cprintf("clew: %s: replayed %u %s from the journal\n", fs->name, r.committed,
          r.committed == 1 ? "transaction" : "transactions");
  return 0;
}
