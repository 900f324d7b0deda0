// lockstat.c: counts and times every lock operation, while it is asked to.
// A lock of its own would be the hottest of all, so rows are claimed and updated atomically.
#include "kernel/arch/lapic.h"
#include "kernel/debug/order/holders.h"
#include "kernel/debug/order/observe.h"
#include "kernel/debug/peek.h"
#include "kernel/sys/syscall.h"
#include "lib/abi/errno.h"
#include "lib/abi/locks.h"
#include "lib/string.h"

// Three callers reach past sleep(), which takes its lock again on the real caller's behalf.
enum { PATH_LENGTH = 3, PROBES = 32, OVERFLOW = 0 };

static struct row {
  uint32_t hash;  // 0 while the row is free
  const struct lock_class *class;
  char name[32];
  uint32_t path[PATH_LENGTH];
  struct lock_counts counts __attribute__((aligned(8)));  // with times in cycles
} rows[LOCKSTAT_ROWS];

// Each is touched only by the CPU that spins or the task that sleeps.
static struct waiting {
  const struct lock *lock;
  uint64_t since;
} spinners[NCPU], sleepers[NPROC];

static uint64_t started_at;

static struct row *
row_for(const struct lock *lock)
{
  uint32_t hash = (uintptr_t)lock->class * 31 + (uintptr_t)lock->name;
  for(int i = 0; i < PATH_LENGTH; i++)
    hash = (hash ^ lock->pcs[i]) * 0x9e3779b1U + (hash >> 15);
  hash |= 1;
  for(uint32_t probe = 0; probe < PROBES; probe++) {
    struct row *row = &rows[1 + (hash + probe) % (LOCKSTAT_ROWS - 1)];
    if(row->hash == 0 && __sync_bool_compare_and_swap(&row->hash, 0, hash)) {
      row->class = lock->class;
      safestrcpy(row->name, checked_string(lock->name), sizeof(row->name));
      memcpy(row->path, lock->pcs, sizeof(row->path));
    }
    if(row->hash == hash)
      return row;
  }
  return &rows[OVERFLOW];
}

static void
add_time(uint64_t *total, uint64_t *longest, uint64_t since)
{
  uint64_t now = rdtsc(), time = now > since ? now - since : 0;  // CPUs' clocks may differ a little
  __sync_fetch_and_add(total, time);
  for(uint64_t old; (old = *longest) < time && !__sync_bool_compare_and_swap(longest, old, time);)
    ;
}

static struct waiting *
waiting_for(const struct lock *lock)
{
  return lock->kind == LOCK_SPIN || !myproc() ? &spinners[cpuid()] : &sleepers[myproc() - ptable];
}

static void
count_acquisition(struct lock *lock, enum hold_mode mode)
{
  struct row *row = row_for(lock);
  struct waiting *waiting = waiting_for(lock);
  __sync_fetch_and_add(&row->counts.acquisitions, 1);
  if(waiting->lock == lock && waiting->since >= started_at) {
    __sync_fetch_and_add(&row->counts.contentions, 1);
    add_time(&row->counts.wait, &row->counts.longest_wait, waiting->since);
  }
  waiting->lock = NULL;
  if(mode == HOLD_EXCLUSIVE) {
    lock->stat_row = row - rows;
    lock->stat_since = rdtsc();
  }
}

static void
count(enum lock_event event, const void *object, enum hold_mode mode)
{
  struct lock *lock = (struct lock *)object;
  if(event == LOCK_CONTENDED) {
    *waiting_for(lock) = (struct waiting){ lock, rdtsc() };
  } else if(event == LOCK_ACQUIRED) {
    count_acquisition(lock, mode);
  } else if(event == LOCK_RELEASING && mode == HOLD_EXCLUSIVE && lock->stat_since >= started_at) {
    struct lock_counts *counts = &rows[lock->stat_row % LOCKSTAT_ROWS].counts;
    add_time(&counts->hold, &counts->longest_hold, lock->stat_since);
    lock->stat_since = 0;
  }
}

static uint64_t
nanoseconds(uint64_t cycles)
{
  const uint64_t per_tick = 1000000000 / HZ;  // in two parts, since the product could overflow
  return cycles / cycles_per_tick * per_tick +
         cycles % cycles_per_tick * per_tick / cycles_per_tick;
}

static void
export_row(const struct row *row, struct lockstat_row *out)
{
  *out = (struct lockstat_row){ .class = (uintptr_t)row->class, .counts = row->counts };
  safestrcpy(out->name, row == &rows[OVERFLOW] ? "(table full)" : row->name, sizeof(out->name));
  uint64_t *times[] = { &out->counts.wait, &out->counts.longest_wait, &out->counts.hold,
                        &out->counts.longest_hold };
  for(size_t i = 0; i < NELEM(times); i++)
    *times[i] = nanoseconds(*times[i]);

  uint32_t pcs[NCALLERS] = { 0 };
  memcpy(pcs, row->path, sizeof(row->path));
  struct dwarf_place site;
  struct string_sink text = string_sink(out->site, sizeof(out->site));
  if(callers_site(pcs, &site)) {
    dwarf_format_path(&text.sink, &site.path);
    format(&text.sink, ":%u", site.line);
  } else {
    format(&text.sink, "(the scheduler)");
  }
}

static int
read_rows(uaddr_t list, int room)
{
  int stored = 0;
  for(const struct row *row = rows; row < rows + LOCKSTAT_ROWS && stored < room; row++) {
    if(row->counts.acquisitions == 0)
      continue;
    struct lockstat_row out;
    export_row(row, &out);
    if(copyout(list + stored++ * sizeof(out), &out, sizeof(out)) < 0)
      return -EFAULT;
  }
  return stored;
}

BUILTIN_SYSCALL(lockstat)
{
  int action, room;
  uaddr_t list;
  if(argint(0, &action) < 0 || argaddr(1, &list) < 0 || argint(2, &room) < 0)
    return -EFAULT;
  if(!LOCKCHECK)
    return -ENOSYS;
  if(action == LOCKSTAT_READ)
    return read_rows(list, room);
  if(action != LOCKSTAT_START && action != LOCKSTAT_STOP)
    return -EINVAL;
  lock_unobserve(count);
  if(action == LOCKSTAT_START) {
    memset(rows, 0, sizeof(rows));
    started_at = rdtsc();
    lock_observe(count);
  }
  return 0;
}
