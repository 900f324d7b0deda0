// A cache finds a buffer under its spinlock, and takes the buffer's sleep lock before letting go.
// That works until the day that another task has the buffer.
#include "kernel/scenario.h"

static struct spinlock cache_lock;
static struct sleeplock buffer;
static int references;

static void
get_buffer(bool careful)
{
  acquire(&cache_lock);  // locks the cache
  references++;          // keeps the buffer from being reused, even with no lock held
  if(careful)
    release(&cache_lock);
  acquiresleep(&buffer);  // locks the buffer
  if(!careful)
    release(&cache_lock);
}

static void
read_block(bool careful)
{
  initlock(&cache_lock, "cache");
  initsleeplock(&buffer, "buffer");
  get_buffer(careful);
  releasesleep(&buffer);
}

SCENARIO(lookup_under_lock, "a sleep lock is taken under a spinlock, and happens to be free")
{
  read_block(false);
}

SCENARIO(lookup_under_lock_fixed, "a reference stands in for the spinlock")
{
  read_block(true);
}
