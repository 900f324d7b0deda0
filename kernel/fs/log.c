// log.c: the running transaction, and when and in what order it reaches the disk.
// struct log says which lock guards what.
#include "kernel/dev/timer.h"
#include "kernel/fs/fs.h"
#include "kernel/panic.h"
#include "kernel/proc/kthread.h"
#include "lib/abi/errno.h"

#define SYNC_DELAY HZ  // ticks from a change to the flusher's sync

void
log_init(struct fs *fs)
{
  initsem(&fs->log.turns, "operations", MAXOPS);
  initrwlock(&fs->log.transaction, "transaction");
  initlock(&fs->log.lock, "log");
}

void
log_write(struct fs *fs, struct buf *b)
{
  struct log *log = &fs->log;
  if(fs->disk->memory || b->logged)
    return;
  b->logged = true;
  bpin(b);
  acquire(&log->lock);
  if(log->count == LOGSIZE)
    panic("an operation changed more than MAXOPBLOCKS blocks");
  log->blocks[log->count++] = b;
  if(!log->unsynced)
    wakeup(&log->unsynced);
  log->unsynced = true;
  release(&log->lock);
}

// In order, so that neighbours share a transfer.
static int
write_home(struct fs *fs, struct buf *blocks[], int count)
{
  for(int i = 1; i < count; i++) {
    struct buf *b = blocks[i];
    int j = i;
    for(; j > 0 && blocks[j - 1]->blockno > b->blockno; j--)
      blocks[j] = blocks[j - 1];
    blocks[j] = b;
  }
  struct batch batch = { .disk = fs->disk };
  for(int i = 0; i < count; i++)
    batch_write(&batch, blocks[i]->blockno, blocks[i]->data);
  return batch_finish(&batch);
}

// The buffers stay pinned, so that what was written can at least still be read.
static void
give_up(struct fs *fs)
{
  fs->log.error = fs_damaged(fs, "a write to the disk failed, and recent changes are lost");
}

// The caller has the transaction alone. So no buffer changes, and their locks are not needed.
static void
commit(struct fs *fs)
{
  struct log *log = &fs->log;
  if(log->count == 0 || log->error)
    return;
  if(super_log(fs) < 0 || (!log->marked && super_mark(fs, true) < 0) ||
     journal_commit(fs, log->blocks, log->count) < 0 ||
     write_home(fs, log->blocks, log->count) < 0) {
    give_up(fs);
    return;
  }
  log->marked = true;
  while(log->count > 0) {
    struct buf *b = log->blocks[--log->count];
    b->logged = false;
    bunpin(b);
  }
}

// Is there room for the superblock and for every operation that may be running?
static bool
has_room(struct log *log)
{
  acquire(&log->lock);
  bool room = log->count < LOGSIZE - MAXOPS * MAXOPBLOCKS;
  release(&log->lock);
  return room;
}

static NORETURN void
wait_for_power_off(struct log *log)
{
  acquire(&log->lock);
  for(;;)
    sleep_for(WAIT_DISK, &log->last_writer, &log->lock);
}

int
begin_op(struct fs *fs)
{
  struct log *log = &fs->log;
  while(!fs_is_damaged(fs)) {
    semdown(&log->turns);
    acquireread(&log->transaction);
    bool closed = log->last_writer && log->last_writer != myproc();
    if(!closed && has_room(log))
      return 0;
    end_op(fs);
    if(closed)
      wait_for_power_off(log);

    acquirewrite(&log->transaction);
    if(!has_room(log))  // unless another task was first
      commit(fs);
    releasewrite(&log->transaction);
  }
  return -EIO;
}

NOINLINE void
end_op(struct fs *fs)
{
  releaseread(&fs->log.transaction);
  semup(&fs->log.turns);
}

int
log_sync(struct fs *fs)
{
  struct log *log = &fs->log;
  acquirewrite(&log->transaction);
  commit(fs);
  if(log->marked && !log->error && (journal_empty(fs) < 0 || super_mark(fs, false) < 0))
    give_up(fs);
  log->marked = false;

  acquire(&log->lock);
  log->unsynced = false;
  release(&log->lock);
  int error = log->error;
  releasewrite(&log->transaction);
  return error;
}

void
log_close(struct fs *fs)
{
  struct log *log = &fs->log;
  acquirewrite(&log->transaction);
  bool first = !log->last_writer;
  if(first)
    log->last_writer = myproc();
  releasewrite(&log->transaction);
  if(!first)
    wait_for_power_off(log);
}

static void
flusher(void *argument)
{
  struct fs *fs = argument;
  for(;;) {
    acquire(&fs->log.lock);
    while(!fs->log.unsynced)
      sleep_for(WAIT_HOUSEKEEPING, &fs->log.unsynced, &fs->log.lock);
    release(&fs->log.lock);
    sleep_ticks(SYNC_DELAY);
    log_sync(fs);
  }
}

void
log_start_flusher(struct fs *fs)
{
  kthread_create("flusher", flusher, fs);
}
