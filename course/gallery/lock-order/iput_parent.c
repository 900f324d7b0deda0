// From xv6-riscv, fixed by commit 8607051b5f. A directory is locked before the files in it. But
// iput locked an inode for a moment, to see whether to free it, and link called it on the
// directory while the file was still locked. (This story is worked out from the fix.)
#include "kernel/scenario.h"

struct node {
  struct sleeplock lock;
  int references, links;
};

static struct node directory, file;

static void
put(struct node *node, bool careful)
{
  // With other references left it will not be freed, so there is no need to look.
  if(!careful || node->references == 1) {
    acquiresleep(&node->lock);  // hidden in put
    assert(node->links > 0);
    releasesleep(&node->lock);
  }
  node->references--;
}

static void
unlink_file(void)
{
  acquiresleep(&directory.lock);  // parent first
  acquiresleep(&file.lock);       // then child
  file.links--;
  releasesleep(&file.lock);
  releasesleep(&directory.lock);
}

static void
finish_link(bool careful)
{
  acquiresleep(&file.lock);  // child first
  file.links++;
  put(&directory, careful);
  releasesleep(&file.lock);
}

static void
run(bool careful)
{
  struct node *nodes[] = { &directory, &file };
  for(size_t i = 0; i < NELEM(nodes); i++) {
    *nodes[i] = (struct node){ .references = 2, .links = 1 };
    initsleeplock(&nodes[i]->lock, "inode");
  }
  finish_link(careful);
  unlink_file();
}

SCENARIO(iput_parent, "dropping a reference locks a directory after its file")
{
  run(false);
}

SCENARIO(iput_parent_fixed, "only the last reference takes the lock")
{
  run(true);
}
