// holders.c: reading the lists of held locks. It changes nothing and takes no lock.
#include "kernel/debug/order/holders.h"

#include "kernel/debug/peek.h"
#include "kernel/debug/report.h"
#include "kernel/debug/trace/image.h"
#include "kernel/debug/trace/registers.h"
#include "kernel/debug/trace/walk.h"
#include "kernel/mm/kvm.h"
#include "lib/dwarf/frames.h"
#include "lib/dwarf/variable.h"
#include "lib/string.h"

struct wait forbidden_waits[NCPU];

struct party
party_of_task(const struct proc *p)
{
  for_each_cpu(c)
    if(c->proc == p)
      return party_of_cpu(c);
  return (struct party){ .proc = p };
}

struct party
party_of_cpu(const struct cpu *c)
{
  return (struct party){ c->proc, c };
}

const struct hold *
party_hold(struct party party, int index)
{
  const struct holds *lists[] = { party.proc ? &party.proc->holds : NULL,
                                  party.cpu ? &party.cpu->locks.sleeping : NULL,
                                  party.cpu ? &party.cpu->locks.spinning : NULL };
  for(size_t i = 0; i < NELEM(lists); i++) {
    int count = lists[i] ? MAX(0, MIN(lists[i]->count, MAX_HELD)) : 0;  // it may be smashed
    if(index < count)
      return &lists[i]->hold[index];
    index -= count;
  }
  return NULL;
}

const struct hold *
party_hold_of(struct party party, const struct lock *lock)
{
  const struct hold *hold;
  for(int i = 0; (hold = party_hold(party, i)) && hold->lock != lock;)
    i++;
  return hold;
}

bool
lock_is_live(const void *address)
{
  const struct lock *lock = address;
  return kvm_readable((uintptr_t)lock) && kvm_readable((uintptr_t)(lock + 1) - 1) &&
         lock->self == lock && lock->magic == LOCK_MAGIC;
}

struct wait
wait_of_sleep(const struct proc *p, enum wait_kind kind, const void *chan)
{
  const struct lock *lock = chan;
  switch(kind) {
  case WAIT_SLEEPLOCK:
  case WAIT_WRITE_LOCK:
    return (struct wait){ .lock = lock, .mode = HOLD_EXCLUSIVE };
  case WAIT_READ_LOCK:
    return (struct wait){ .lock = lock, .mode = HOLD_READ };
  case WAIT_JOIN:
    return (struct wait){ .thread = chan };
  case WAIT_CHANNEL:
  case WAIT_RESOURCE:
    // Its holder may well sleep there too, for some other event.
    if(lock_is_live(lock) && lock->kind == LOCK_HOMEMADE && lock->holder != p)
      return (struct wait){ .lock = lock, .mode = HOLD_EXCLUSIVE };
    return (struct wait){ 0 };
  default:
    return (struct wait){ 0 };
  }
}

struct wait
party_wait(struct party party)
{
  if(party.cpu) {
    const struct spinlock *lk = party.cpu->locks.waits_for;
    struct wait forbidden = forbidden_waits[party.cpu->id];
    // A CPU that has just got its lock may not have said so yet.
    if(lk && (lk->cpu != party.cpu || party_hold_of(party, &lk->lock) || party.cpu == mycpu()))
      return (struct wait){ .lock = &lk->lock, .mode = HOLD_EXCLUSIVE };
    if(forbidden.lock || forbidden.thread)
      return forbidden;
  }
  if(party.proc && party.proc->state == SLEEPING)
    return wait_of_sleep(party.proc, party.proc->wait_kind, party.proc->chan);
  return (struct wait){ 0 };
}

void
party_callers(struct party party, uint32_t pcs[NCALLERS])
{
  int count = 0;
  if(!party.cpu || stopped_at(party.cpu)) {
    struct dwarf_regs regs =
        party.cpu ? *stopped_at(party.cpu) : registers_at_switch(party.proc->context);
    count = walk_pcs(party.proc, &regs, pcs, NCALLERS);
  }
  for(int i = 0; i < NCALLERS; i++)
    pcs[i] = i < count ? pcs[i] + 1 : 0;  // from inside each call to its return address
}

const char *
lock_kind_name(const struct lock *lock)
{
  static const char *const names[] = {
    [LOCK_GUARD] = "spinlock", [LOCK_SPIN] = "spinlock",       [LOCK_SLEEP] = "sleep lock",
    [LOCK_RW] = "rwlock",      [LOCK_SEMAPHORE] = "semaphore", [LOCK_HOMEMADE] = "home-made lock",
  };
  uint8_t kind;
  return peek(&kind, (uintptr_t)&lock->kind, 1) && kind < NELEM(names) ? names[kind] : "lock";
}

const char *
hold_mode_text(const struct lock *lock, unsigned mode)
{
  if(mode == HOLD_READ)
    return " for reading";
  return lock_is_live(lock) && lock->kind == LOCK_RW ? " for writing" : "";
}

void
format_lock_place(struct sink *out, const struct lock *lock)
{
  static uint32_t near;
  // One byte more than the header, so that this names the lock and not a part of it.
  if(!dwarf_format_variable_near(out, &kernel_image()->dwarf, (uintptr_t)lock, sizeof(*lock) + 1,
                                 &near))
    format(out, "%p", lock);
}

struct label
lock_name(const struct lock *lock, bool which_one)
{
  struct label label;
  struct string_sink out = string_sink(label.text, sizeof(label.text));
  const char *name = NULL;
  peek(&name, (uintptr_t)&lock->name, sizeof(name));
  format(&out.sink, "\"%.64s\"", checked_string(name));
  if(which_one) {
    format(&out.sink, " (");
    format_lock_place(&out.sink, lock);
    format(&out.sink, ")");
  }
  for(char *c = label.text; *c; c++)
    if(*c == '\n' || *c == '\r')  // a name must not be able to start a line of the report
      *c = ' ';
  return label;
}

struct label
lock_label(const struct lock *lock, bool which_one)
{
  struct label label;
  format_string(label.text, sizeof(label.text), "%s %s", lock_kind_name(lock),
                lock_name(lock, which_one).text);
  return label;
}

struct label
party_label(struct party party)
{
  struct label label;
  if(party.proc)
    format_string(label.text, sizeof(label.text), "task %d \"%.*s\"", party.proc->pid,
                  PROC_NAME_SIZE, party.proc->name);
  else
    format_string(label.text, sizeof(label.text), "cpu %d", party.cpu->id);
  return label;
}

// The scheduler is the last resort for a site: it takes locks for others, but also for itself.
static const char *const lock_code[] = { "kernel/sync/",         "kernel/debug/",
                                         "kernel/arch/",         "boot/",
                                         "kernel/main.c",        "kernel/proc/sched.c",
                                         "kernel/proc/kthread.c" };
enum { LAST_RESORTS = 2 };

static bool
is_lock_code(const struct dwarf_place *place, size_t prefixes)
{
  char path[32];
  struct string_sink out = string_sink(path, sizeof(path));
  dwarf_format_path(&out.sink, &place->path);
  for(size_t i = 0; i < prefixes; i++)
    if(strncmp(path, lock_code[i], strlen(lock_code[i])) == 0)
      return true;
  return false;
}

static bool
find_site(const uint32_t pcs[NCALLERS], size_t prefixes, struct dwarf_place *site)
{
  for(int i = 0; i < NCALLERS && pcs[i]; i++) {
    struct dwarf_frames frames;
    struct dwarf_frame frame;
    dwarf_frames_at(&frames, &kernel_image()->dwarf, probe_real_pc(pcs[i]) - 1);
    while(dwarf_next_frame(&frames, &frame)) {
      *site = frame.place;
      if(site->path.name && !is_lock_code(site, prefixes))
        return true;
    }
  }
  return false;
}

bool
callers_site(const uint32_t pcs[NCALLERS], struct dwarf_place *site)
{
  return find_site(pcs, NELEM(lock_code), site) ||
         find_site(pcs, NELEM(lock_code) - LAST_RESORTS, site);
}

void
json_site(struct json *json, const char *file_key, const char *line_key,
          const uint32_t pcs[NCALLERS])
{
  struct dwarf_place site;
  if(callers_site(pcs, &site)) {
    dwarf_format_path(json_open_string(json, file_key), &site.path);
    json_close(json);
    json_number(json, line_key, site.line);
  }
}

void
report_hold(const struct hold *hold, bool which_one)
{
  if(!lock_is_live(hold->lock)) {
    report_continue("and holds a lock at %p, which has since been overwritten", hold->lock);
    return;
  }
  uint32_t pcs[NCALLERS];
  hold_callers(hold, pcs);
  report_continue("and holds %s%s, taken at", lock_label(hold->lock, which_one).text,
                  hold_mode_text(hold->lock, hold->mode));
  report_callers(pcs);
}

void
report_holds(struct party party)
{
  const struct hold *hold;
  for(int i = 0; (hold = party_hold(party, i)); i++)
    report_hold(hold, false);
}

void
report_open_pushcli(void)
{
  const struct cpu *c = mycpu();
  if(!c->locks.spinning.count && c->ncli && c->locks.pushed_at) {
    report_continue("and has had interrupts off since the pushcli at");
    report_site(c->locks.pushed_at);
  }
}

void
report_resting_holders(void)
{
  enum { MOST = 8 };
  int count = 0;
  for_each_proc(p) {
    if(p->holds.count && !party_of_task(p).cpu && count++ < MOST) {
      report_task(p, p->state == SLEEPING ? "sleeps at" : "is ready to run at");
      report_holds(party_of_task(p));
    }
  }
  if(count > MOST)
    report_section("%d more tasks hold locks.", count - MOST);
}
