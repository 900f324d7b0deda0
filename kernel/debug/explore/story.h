// story.h: the timeline in a report. Events are kept only in a replay.
#pragma once

#include "kernel/debug/explore/actor.h"
#include "lib/json.h"

enum deed {
  READS,
  WRITES,
  UPDATES,  // atomically
  FREES,
  INITIALISES,
  ACQUIRES,
  ACQUIRES_SHARED,
  TRIES_IN_VAIN,
  RELEASES,
  HOLDS_BRIEFLY,  // those two with nothing between
  DOWNS,
  UPS,
  SPINS,
  SLEEPS,
  WAKES_NOBODY,
  WAKES,
  STARTS,
  ENDS,
  YIELDS,
  ARMS_TIMER,
  PASSES_POINT,
  PREEMPTED,
};

struct event {
  enum deed deed;
  const void *address;
  size_t size;       // of an access; for SLEEPS, the kind of wait; for WAKES and STARTS, the pid
  const char *name;  // of a lock or a task
};

void story_start(void);
void story_add(const struct actor *a, struct event event);

// a has fallen asleep, and it is known by now what for.
void story_task_asleep(const struct actor *a);

// waker, which may be NULL, has made p runnable.
void story_task_ready(const struct actor *waker, const struct proc *p, bool is_new);

// Only the first report gets the story: as JSON at its start, and as text at its end.
void story_add_to_json(struct json *json);
void story_tell(void);

// The run has failed with no report.
void story_tell_alone(void);
