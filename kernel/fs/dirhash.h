// dirhash.h: an index in memory that tells which blocks of a large directory may hold a name.
//
// One table serves all directories, and nothing is ever taken out of it: a stale entry only costs
// a look at the wrong block. When the table fills it is emptied, which starts a new epoch.
// The caller holds dp's lock. Nothing here sleeps.
#pragma once

#include "kernel/fs/inode.h"

#define DIRHASH_MAX_BLOCKS (1 << 20)

#define DIRHASH_END (-1)
#define DIRHASH_STALE (-2)

void dirhash_init(void);

// Join the present epoch. The caller then adds every name in dp.
void dirhash_begin(struct inode *dp);

// Does nothing, and returns false, unless dp is of the present epoch.
bool dirhash_add(struct inode *dp, const char *name, uint32_t length, uint32_t block);

// Another block to search, or DIRHASH_END, or DIRHASH_STALE if dp is not of the present epoch.
// *probes starts at 0.
int dirhash_next(struct inode *dp, const char *name, uint32_t length, uint32_t *probes);
