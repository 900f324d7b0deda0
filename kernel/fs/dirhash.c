// dirhash.c: a hash table with linear probing. A slot holds a block's place in its directory and
// the top bits of the hash, or 0. dirhash_lock guards it all.
#include "kernel/fs/dirhash.h"

#include "lib/string.h"

#define NSLOT (1 << 17)
#define MAX_USED (NSLOT / 4 * 3)
#define BLOCK_BITS (DIRHASH_MAX_BLOCKS - 1)

static struct spinlock dirhash_lock;
static uint32_t slots[NSLOT];
static uint32_t used, epoch = 1;

void
dirhash_init(void)
{
  initlock(&dirhash_lock, "dirhash");
}

// FNV-1a, with the top bit set so that no slot in use is 0.
static uint32_t
hash_name(struct inode *dp, const char *name, uint32_t length)
{
  uint32_t hash = (2 * dp->inum + dp->fs->dev) * 0x9e3779b1U;
  for(uint32_t i = 0; i < length; i++)
    hash = (hash ^ (uint8_t)name[i]) * 16777619;
  return hash | 0x80000000;
}

void
dirhash_begin(struct inode *dp)
{
  acquire(&dirhash_lock);
  dp->index_epoch = epoch;
  release(&dirhash_lock);
}

bool
dirhash_add(struct inode *dp, const char *name, uint32_t length, uint32_t block)
{
  uint32_t hash = hash_name(dp, name, length), value = (hash & ~BLOCK_BITS) | block;
  acquire(&dirhash_lock);
  if(used == MAX_USED) {
    memset(slots, 0, sizeof(slots));
    used = 0;
    epoch++;
  }
  bool current = dp->index_epoch == epoch;
  if(current) {
    uint32_t i = hash % NSLOT;
    while(slots[i] && slots[i] != value)
      i = (i + 1) % NSLOT;
    used += !slots[i];
    slots[i] = value;
  }
  release(&dirhash_lock);
  return current;
}

int
dirhash_next(struct inode *dp, const char *name, uint32_t length, uint32_t *probes)
{
  uint32_t hash = hash_name(dp, name, length), value;
  acquire(&dirhash_lock);
  do
    value = slots[(hash + (*probes)++) % NSLOT];
  while(value && (value ^ hash) > BLOCK_BITS);
  int block = dp->index_epoch != epoch ? DIRHASH_STALE
              : value                  ? (int)(value & BLOCK_BITS)
                                       : DIRHASH_END;
  release(&dirhash_lock);
  return block;
}
