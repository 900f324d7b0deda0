// sleep.c: sleep and wakeup. sched_lock guards the table of sleepers, which is hashed by channel
// so that a wakeup need not look at every task.
#include "kernel/sync/sleep.h"

#include "kernel/hooks.h"
#include "kernel/proc/process.h"
#include "kernel/proc/sched.h"
#include "kernel/proc/signal.h"
#include "kernel/sync/checks.h"

enum { BUCKET_BITS = 8 };

static struct list sleepers[1 << BUCKET_BITS];

static struct list *
bucket(const void *chan)
{
  return &sleepers[(uint32_t)chan * 0x9e3779b1U >> (32 - BUCKET_BITS)];
}

static bool
signals_end(enum wait_kind kind)
{
  return kind >= WAIT_CHANNEL;
}

void
sleep_init(void)
{
  for(size_t i = 0; i < NELEM(sleepers); i++)
    list_init(&sleepers[i]);
}

// A signal that came just before the sleep must end it too. The caller of a plain sleep() may
// pay no heed to signals and sleep again, so it is turned back only once.
static bool
cut_short(struct proc *p, enum wait_kind kind)
{
  if(kind != WAIT_CHANNEL)
    return signals_end(kind) && signal_pending(p);
  bool news = p->killed && !p->told_killed;
  p->told_killed |= news;
  return news;
}

bool
sleep_for(enum wait_kind kind, const void *chan, struct spinlock *lk)
{
  struct proc *p = myproc();
  CHECK(hook_will_sleep(kind, chan, lk));

  // wakeup() needs sched_lock, so with that held we can let go of lk and miss nothing.
  acquire(&sched_lock);
  release(lk);
  if(!cut_short(p, kind)) {
    p->chan = chan;
    p->wait_kind = kind;
    p->state = SLEEPING;
    list_append(bucket(chan), &p->queue_link);
    hook_sleep(p);
    CHECK(hook_blocked(p));
    sched();
  }
  release(&sched_lock);
  if(unlikely(p->abandoned)) {
    p->abandoned = false;
    exit(0);  // the signal that killed it becomes its status
  }
  acquire(lk);
  return !(signals_end(kind) && signal_pending(p));
}

void
sleep(const void *chan, struct spinlock *lk)
{
  sleep_for(WAIT_CHANNEL, chan, lk);
}

static void
wake(struct proc *p)
{
  list_remove(&p->queue_link);
  p->chan = NULL;
  make_runnable(p);
}

void
wakeup(const void *chan)
{
  struct list *queue = bucket(chan);
  bool woke_someone = false;
  lock_event(LOCK_WAKING, chan, HOLD_EXCLUSIVE);
  acquire(&sched_lock);
  list_for_each(p, queue, struct proc, queue_link) {
    if(p->chan == chan) {
      wake(p);
      woke_someone = true;
    }
  }
  hook_wakeup(chan, woke_someone);
  release(&sched_lock);
}

void
wakeup_for_signal(struct proc *p)
{
  acquire(&sched_lock);
  if(p->state == SLEEPING && signals_end(p->wait_kind))
    wake(p);
  release(&sched_lock);
}

void
wakeup_to_die(struct proc *p)
{
  p->abandoned = true;
  wake(p);
}

const char *
wait_kind_name(enum wait_kind kind)
{
  static const char *const names[] = {
    [WAIT_SLEEPLOCK] = "a sleep lock",
    [WAIT_READ_LOCK] = "an rwlock, to read",
    [WAIT_WRITE_LOCK] = "an rwlock, to write",
    [WAIT_SEMAPHORE] = "a semaphore",
    [WAIT_JOIN] = "a thread to finish",
    [WAIT_DISK] = "the disk",
    [WAIT_RESOURCE] = "room in the file system",
    [WAIT_HOUSEKEEPING] = "work",
    [WAIT_CHANNEL] = "a wakeup",
    [WAIT_CHILD] = "a child to exit",
    [WAIT_PIPE_READ] = "data in a pipe",
    [WAIT_PIPE_WRITE] = "room in a pipe",
    [WAIT_INPUT] = "input",
    [WAIT_TIMER] = "the timer",
    [WAIT_SIGNAL] = "a signal",
    [WAIT_SCENARIO] = "a scenario",
  };
  return names[kind];
}
