// returns.h: makes a function return through probe_return_trampoline.
//
// Its return address is replaced by that of a stub, and each stub stands for one return address
// of one function for ever. So a trace, or a lock site that was recorded long ago, can always be
// read, and a task may sleep on in a probed function after its script is gone. Stubs are claimed
// atomically and never change.
//
// Apart from that, a session notes which calls it saw, with their @entry values. A chain of those
// belongs to one stack, and only the CPU that runs on that stack touches it.
#pragma once

#include "kernel/mm/kstack.h"
#include "kernel/probe/i386.h"
#include "kernel/probe/session.h"

#define STUB_BITS 13
#define NSTUBS (1 << STUB_BITS)
#define MAX_TRIES 64  // stubs looked at for one call

struct stub {
  struct long_insn call;
} __attribute__((aligned(8)));

struct meaning {
  uint32_t caller;
  struct site *site;
};

extern struct stub return_stubs[NSTUBS];
extern struct meaning return_meanings[NSTUBS];

// Get the session's return probes ready. The caller holds probe_lock. False if memory is short.
bool returns_prepare(struct session *s);

// Add a link to a chain, or start one. NULL if the session has no more.
struct pending *pending_extend(struct session *s, struct pending *outer);

// The rest runs at every hit, so it is inlined.

static ALWAYS_INLINE bool
return_divert(struct probe_frame *frame)
{
  uint32_t n = (frame->caller + (uintptr_t)frame->site) * 0x9e3779b1 >> (32 - STUB_BITS);
  for(int tries = 0; tries < MAX_TRIES; tries++, n = (n + 1) % NSTUBS) {
    struct meaning *m = &return_meanings[n];
    if(unlikely(m->caller == 0) && __sync_bool_compare_and_swap(&m->caller, 0, frame->caller))
      m->site = frame->site;
    if(likely(m->caller == frame->caller && m->site == frame->site)) {
      frame->caller = (uintptr_t)&return_stubs[n];
      return true;
    }
  }
  return false;
}

static ALWAYS_INLINE struct site *
return_restore(struct probe_frame *frame)
{
  const struct meaning *m =
      &return_meanings[(frame->caller - (uintptr_t)return_stubs) / sizeof(*return_stubs)];
  frame->caller = m->caller;
  return m->site;
}

// A stack's chain starts at a link that stands for no call. *latest is NULL until it is needed.
static ALWAYS_INLINE struct pending **
latest_on_stack(const struct attachment *a, const uint32_t *place)
{
  return &a->pending[((uintptr_t)place - KSTACKBASE) / KSTACK_SLOT];
}

static ALWAYS_INLINE struct pending *
pending_push(const struct attachment *a, const uint32_t *place)
{
  struct pending **latest = latest_on_stack(a, place), *outer = *latest;
  if(unlikely(!outer) && !(outer = *latest = pending_extend(a->session, NULL)))
    return NULL;
  while(unlikely(outer->place <= place))  // it never returned: its task has exited
    outer = outer->outer;
  struct pending *p = likely(outer->inner) ? outer->inner : pending_extend(a->session, outer);
  if(p) {
    p->attachment = a;
    p->place = place;
    *latest = p;
  }
  return p;
}

// NULL if the call began before the script did. A function that returns a struct also pops a word.
static ALWAYS_INLINE struct pending *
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
