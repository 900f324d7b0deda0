// returns.c: makes a function return through probe_return_trampoline.
//
// Its return address is replaced by that of a stub, and each stub stands for one return address
// of one function for ever. So a trace, or a lock site that was recorded long ago, can always be
// read, and a task may sleep on in a probed function after its script is gone. Stubs are claimed
// atomically and never change.
//
// Apart from that, a session notes which calls it saw, with their @entry values. A chain of those
// belongs to one stack, and only the CPU that runs on that stack touches it.
#include "kernel/arch/cpu.h"
#include "kernel/debug/trace/walk.h"
#include "kernel/mm/kstack.h"
#include "kernel/probe/i386.h"
#include "kernel/probe/session.h"

#define STUB_BITS 13
#define NSTUBS (1 << STUB_BITS)
#define MAX_TRIES 64  // stubs looked at for one call
#define NSTACKS ((DEVBASE - KSTACKBASE) / KSTACK_SLOT)
#define MAX_DEPTH 24  // calls in progress that a stack is given room for, on average

static struct stub {
  struct long_insn call;
} __attribute__((aligned(8))) stubs[NSTUBS] __attribute__((aligned(4096)));

static struct meaning {
  uint32_t caller;
  struct site *site;
} meanings[NSTUBS];

uintptr_t
probe_real_pc(uintptr_t pc)
{
  uintptr_t n = (pc - (uintptr_t)stubs) / sizeof(*stubs);
  return n < NSTUBS && meanings[n].caller ? meanings[n].caller : pc;
}

bool
return_divert(struct probe_frame *frame)
{
  uint32_t n = (frame->caller + (uintptr_t)frame->site) * 0x9e3779b1 >> (32 - STUB_BITS);
  for(int tries = 0; tries < MAX_TRIES; tries++, n = (n + 1) % NSTUBS) {
    struct meaning *m = &meanings[n];
    if(unlikely(m->caller == 0) && __sync_bool_compare_and_swap(&m->caller, 0, frame->caller))
      m->site = frame->site;
    if(likely(m->caller == frame->caller && m->site == frame->site)) {
      frame->caller = (uintptr_t)&stubs[n];
      return true;
    }
  }
  return false;
}

struct site *
return_restore(struct probe_frame *frame)
{
  const struct meaning *m = &meanings[(frame->caller - (uintptr_t)stubs) / sizeof(*stubs)];
  frame->caller = m->caller;
  return m->site;
}

// A stack's chain starts at a link that stands for no call. *latest is NULL until it is needed.
static ALWAYS_INLINE struct pending **
latest_on_stack(const struct attachment *a, const uint32_t *place)
{
  return &a->pending[((uintptr_t)place - KSTACKBASE) / KSTACK_SLOT];
}

static NOINLINE struct pending *
extend_chain(struct session *s, struct pending *outer)
{
  if(s->pendings_used >= s->npendings)
    return NULL;
  uint32_t n = __atomic_fetch_add(&s->pendings_used, 1, __ATOMIC_RELAXED);
  if(n >= s->npendings)
    return NULL;
  struct pending *p = (struct pending *)(s->pendings + n * s->pending_size);
  *p = (struct pending){ .outer = outer, .place = (const uint32_t *)UINTPTR_MAX };
  if(outer)
    outer->inner = p;
  return p;
}

struct pending *
pending_push(const struct attachment *a, const uint32_t *place)
{
  struct pending **latest = latest_on_stack(a, place), *outer = *latest;
  if(unlikely(!outer) && !(outer = *latest = extend_chain(a->session, NULL)))
    return NULL;
  while(unlikely(outer->place <= place))  // it never returned: its task has exited
    outer = outer->outer;
  struct pending *p = likely(outer->inner) ? outer->inner : extend_chain(a->session, outer);
  if(p) {
    p->attachment = a;
    p->place = place;
    *latest = p;
  }
  return p;
}

// NULL if the call began before the script did. A function that returns a struct also pops a word.
struct pending *
pending_pop(const struct attachment *a, const uint32_t *place)
{
  struct pending **latest = latest_on_stack(a, place), *p = *latest;
  while(p && unlikely(p->place < place - 1 || (p->place < place && p->attachment != a)))
    p = p->outer;
  if(unlikely(!p || p->place > place || p->attachment != a))
    return NULL;
  *latest = p->outer;
  return p;
}

// A script's first return probe on each function shares one set of chains, its second another...
bool
returns_prepare(struct session *s)
{
  struct layer {
    struct layer *next;
    struct pending *latest[NSTACKS];
  } *layers = NULL;
  uint8_t *counts = session_allocate(&s->allocator, MAX_SITES);
  uint32_t depth = 0, nlayers = 0;
  for(uint32_t n = 0; counts && n < s->script.image.header.nprobes; n++) {
    struct attachment *a = &s->attachments[n];
    if(a->event != STAP_RETURN)
      continue;
    struct layer **layer = &layers;
    for(int skip = counts[site_number(a->site)]++; skip > 0; skip--)
      layer = &(*layer)->next;
    nlayers += !*layer;
    if(!*layer && !(*layer = session_allocate(&s->allocator, sizeof(**layer))))
      return false;
    if(nlayers == UINT8_MAX)
      return false;
    a->pending = (*layer)->latest;
    depth++;
  }
  if(depth == 0)
    return counts != NULL;

  if(stubs[0].call.opcode == 0) {
    for(int n = 0; n < NSTUBS; n++)
      encode_relative(&stubs[n].call, I386_CALL, probe_return_trampoline);
  }
  s->pending_size = sizeof(struct pending) + s->script.saved_size;
  s->npendings = NSTACKS * (MIN(depth, MAX_DEPTH * nlayers) + nlayers + 1);
  uint64_t size = (uint64_t)s->npendings * s->pending_size;
  s->pendings = session_allocate(&s->allocator, MIN(size, SIZE_MAX));
  return s->pendings != NULL;
}
