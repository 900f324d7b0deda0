// session.c: the system calls behind stap.
//
// A script lives for exactly one call of probe_run, which loads it, arms it, passes on its output
// and takes it all down again. However stap ends, even by SIGKILL, it leaves through that call, so
// nothing can be left behind.
#include "kernel/probe/session.h"

#include "kernel/debug/stuck/stuck.h"
#include "kernel/debug/trace/image.h"
#include "kernel/debug/trace/trampoline.h"
#include "kernel/dev/timer.h"
#include "kernel/fs/file.h"
#include "kernel/mm/kalloc.h"
#include "kernel/mm/kstack.h"
#include "kernel/probe/returns.h"
#include "kernel/proc/signal.h"
#include "kernel/sys/syscall.h"
#include "lib/abi/errno.h"
#include "lib/string.h"

#define MAX_SESSIONS 8

_Static_assert(sizeof(struct session) <= PGSIZE, "a session is one page");

struct sleeplock probe_lock;
static int nsessions;

static void
probe_init(void)
{
  initsleeplock(&probe_lock, "probes");
}

ON_BOOT(probe_init);

static bool
refuse(struct sink *complaints, const char *why)
{
  format(complaints, "ERROR: %s\n", why);
  return false;
}

static bool
make_attachments(struct session *s, struct sink *complaints)
{
  for(uint32_t n = 0; n < s->script.image.header.nprobes; n++) {
    struct attachment *a = &s->attachments[n];
    const struct stap_probe_info *info = s->script.probes[n].info;
    *a = (struct attachment){ .session = s, .probe = &s->script.probes[n], .event = info->event };
    if(a->event == STAP_TIMER || a->event == STAP_PROFILE) {
      a->site = &timer_site;
    } else if(a->event == STAP_CALL || a->event == STAP_RETURN) {
      a->site = site_at(info->parameter);
      a->saver = n > 0 && a[-1].event == STAP_SAVE ? &a[-1] : NULL;
      if(!a->site)
        return refuse(complaints, "the script names a function that cannot be probed");
    }
  }
  return true;
}

// The caller holds probe_lock.
static bool
load(struct session *s, struct sink *complaints)
{
  const char *no_memory = "not enough memory for the script";
  if(nsessions > MAX_SESSIONS)
    return refuse(complaints, "too many scripts are running");
  void *image = session_allocate(&s->allocator, s->request.size);
  if(!image)
    return refuse(complaints, no_memory);
  if(copyin(image, s->request.image, s->request.size) < 0)
    return refuse(complaints, "the script is not in stap's memory");
  if(!stap_load(&s->script, image, s->request.size, ncpu + 1, &probe_system, &s->allocator,
                complaints))
    return false;
  for(int cpu = 0; cpu < ncpu; cpu++) {
    s->contexts[cpu] = s->script.contexts[cpu];
    s->trace_stacks[cpu] = kstack_alloc();
    if(!s->trace_stacks[cpu])
      return refuse(complaints, no_memory);
  }
  s->trace_text = session_allocate(&s->allocator, TRACE_TEXT_SIZE);
  s->attachments =
      session_allocate(&s->allocator, s->script.image.header.nprobes * sizeof(*s->attachments));
  if(!s->trace_text || !s->attachments)
    return refuse(complaints, no_memory);
  return make_attachments(s, complaints) &&
         ((returns_prepare(s) && native_compile(s) && output_init(s)) ||
          refuse(complaints, no_memory));
}

static void
unload(struct session *s)
{
  acquiresleep(&probe_lock);
  if(s->code)
    generated_code_remove(s->code);
  for(int cpu = 0; cpu < ncpu && s->trace_stacks[cpu]; cpu++)
    kstack_free(s->trace_stacks[cpu]);
  session_free_memory(s);
  nsessions--;
  releasesleep(&probe_lock);
}

static void
set_state(struct session *s, uint32_t from, uint32_t to)
{
  __atomic_compare_exchange_n(&s->script.state, &from, to, false, __ATOMIC_SEQ_CST,
                              __ATOMIC_SEQ_CST);
}

// Each flush is an interrupt. After these, every CPU runs the code as it now is, and none is still
// in a handler that has been detached.
static void
settle(struct session *s)
{
  tlb_flush_everywhere();
  for(uint32_t n = 0; n < s->script.image.header.nprobes; n++) {
    if(s->attachments[n].site)
      site_confirm(s->attachments[n].site);
  }
  tlb_flush_everywhere();
}

// Handlers are held back until the last probe is in place, so that all start at the same moment.
static void
arm(struct session *s)
{
  acquiresleep(&probe_lock);
  set_state(s, STAP_RUNNING, STAP_EXITING);
  tlb_flush_everywhere();
  for(uint32_t n = 0; n < s->script.image.header.nprobes; n++) {
    struct attachment *a = &s->attachments[n];
    a->due = session_time(s) + a->probe->info->parameter;
    if(a->site)
      site_attach(a);
  }
  settle(s);
  releasesleep(&probe_lock);
  set_state(s, STAP_EXITING, STAP_RUNNING);
}

static void
disarm(struct session *s)
{
  set_state(s, STAP_RUNNING, STAP_EXITING);
  acquiresleep(&probe_lock);
  for(uint32_t n = 0; n < s->script.image.header.nprobes; n++) {
    if(s->attachments[n].site)
      site_detach(&s->attachments[n]);
  }
  settle(s);
  releasesleep(&probe_lock);
}

// Without a lock, which probes on locks would see a hundred times a second.
static bool
is_alive(int pid)
{
  for_each_proc(p) {
    if(p->pid == pid)
      return p->state != ZOMBIE;
  }
  return false;
}

static bool
should_stop(const struct session *s)
{
  return __atomic_load_n(&s->script.state, __ATOMIC_RELAXED) != STAP_RUNNING || s->output_closed ||
         (s->request.gate >= 0 && !is_alive(s->request.target));
}

static bool
has_work(void *session)
{
  const struct session *s = session;
  return should_stop(s) || s->ring.head != s->ring.tail;
}

static bool
ends_only_with_its_command(const struct session *s)
{
  for(uint32_t n = 0; n < s->script.image.header.nprobes; n++) {
    if(s->attachments[n].probe->info->event == STAP_TIMER)
      return false;
  }
  return s->request.gate >= 0 && s->request.seconds <= 0;
}

static void
watch(struct session *s)
{
  const struct probe_request *r = &s->request;
  int64_t deadline = r->seconds > 0 ? session_time(s) + r->seconds * 1000000000LL : INT64_MAX;
  if(r->gate >= 0)
    output_now(s, r->gate, "", 1);
  if(ends_only_with_its_command(s))  // then our timer must not hide a command that is stuck
    start_watching(has_work, s);
  while(!should_stop(s) && !signal_pending(myproc()) && session_time(s) < deadline) {
    if(!output_drain(s))
      sleep_ticks(1);
  }
  start_watching(NULL, NULL);
}

// A signal that stap catches only ends the watch, and must not cut the last of the output short.
static void
finish(struct session *s, struct stap_context *c)
{
  struct proc *p = myproc();
  sigset_t blocked = p->blocked;
  signal_set_mask(SIG_BLOCK, p->pending);
  while(!p->killed && output_drain(s))
    continue;
  if(!p->killed)
    stap_run_end(c);
  if(s->ring.lost) {
    char text[80];
    output_now(s, 2, text,
               format_string(text, sizeof(text),
                             "WARNING: %u bytes of output were lost: it came too fast\n",
                             s->ring.lost));
  }
  signal_set_mask(SIG_SETMASK, blocked);
}

static bool
has_sites(const struct session *s)
{
  for(uint32_t n = 0; n < s->script.image.header.nprobes; n++) {
    if(s->attachments[n].site)
      return true;
  }
  return false;
}

static void
run(struct session *s)
{
  struct stap_context *c = s->script.contexts[ncpu];
  session_start_clock(s);
  stap_run_begin(c);
  // With no probe to fire and nothing to wait for, the script could never do anything more.
  if(s->script.state == STAP_RUNNING &&
     (has_sites(s) || s->request.gate >= 0 || s->request.seconds > 0)) {
    arm(s);
    watch(s);
    disarm(s);
  }
  finish(s, c);
}

// Returns 0, or 1 if the script was refused or failed, having said why on standard error.
BUILTIN_SYSCALL(probe_run)
{
  uaddr_t address;
  struct probe_request r;
  if(argaddr(0, &address) < 0 || copyin(&r, address, sizeof(r)) < 0 ||
     user_check(r.buffer, PROBE_BUFFER_SIZE, true) < 0)
    return -EFAULT;
  if(r.size > STAP_MAX_IMAGE || r.gate >= NOFILE)
    return -EINVAL;
  struct session *s = kalloc_zeroed();
  if(!s)
    return -ENOMEM;
  s->request = r;
  s->allocator.allocate = session_allocate;

  char complaint[256];
  struct string_sink complaints = string_sink(complaint, sizeof(complaint));
  acquiresleep(&probe_lock);
  nsessions++;
  bool loaded = load(s, &complaints.sink);
  releasesleep(&probe_lock);
  if(loaded)
    run(s);
  else
    output_now(s, 2, complaint, strlen(complaint));
  bool failed = !loaded || s->script.state == STAP_FAILED || s->script.errors > 0;
  unload(s);
  kfree(s);
  return failed;
}

// Copy the kernel's code or constants or, from address 0, the ELF file with its debug data.
// Returns how many bytes there are from that address on.
BUILTIN_SYSCALL(probe_image)
{
  uaddr_t from, to;
  int size;
  if(argaddr(0, &from) < 0 || argaddr(1, &to) < 0 || argint(2, &size) < 0)
    return -EFAULT;
  struct bytes source = kernel_image()->dwarf.elf.file;
  if(size < 0 || (from && (from < (uintptr_t)kernel_begin || from >= (uintptr_t)data_begin)))
    return -EINVAL;
  if(from)
    source = (struct bytes){ (const uint8_t *)from, (uintptr_t)data_begin - from };
  int error = size ? copyout(to, source.data, MIN((uint32_t)size, source.size)) : 0;
  return error ? error : (int)source.size;
}
