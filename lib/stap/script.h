// script.h: a loaded script, and how the kernel or the host runs its handlers.
//
// All memory is allocated by stap_load. After that nothing here allocates, sleeps or recurses.
// Each CPU runs handlers in a context of its own; what they share is guarded by the locks of
// the globals (locks.c) or changed atomically.
#pragma once

#include "lib/format.h"
#include "lib/stap/bytecode.h"
#include "lib/stap/map.h"

#define STAP_OUTPUT_SIZE 4096  // a handler's output is passed on in pieces of at most this size
#define STAP_SLICE 128         // actions between two looks at the clock

struct stap_context;

// What a script needs from the system that runs it.
struct stap_system {
  // Pass on a handler's text, for standard output (1) or standard error (2).
  void (*write)(struct stap_context *c, int stream, const char *text, size_t length);
  // Copy from an address that may be bad, and say whether that worked.
  bool (*read)(struct stap_context *c, void *to, uint64_t address, size_t size, bool user);
  // Answer a question with a number, or with text to the sink. text is its argument, or "".
  int64_t (*ask)(struct stap_context *c, enum stap_question question, int64_t number,
                 const char *text, struct sink *sink);
  // Called now and then in a long handler. Returns why it must stop, or NULL.
  const char *(*overdue)(struct stap_context *c);
  // Pause in a wait for a lock, and return the time in microseconds.
  uint64_t (*pause)(void);
};

struct stap_global {
  int64_t number;
  char *string;
  struct stap_map *maps;  // the array, and after it, for an aggregate, one for each context
  int32_t lock;           // see locks.c
};

struct stap_lock {
  int32_t *word;  // NULL ends a list
  bool alone;
};

struct stap_probe {
  const struct stap_probe_info *info;
  const struct stap_insn *start;
  const struct stap_lock *locks;  // in the order in which they are taken
  int32_t actions, reserve;       // MAXACTION, split into the first slice and the rest
};

enum stap_state { STAP_RUNNING, STAP_EXITING, STAP_FAILED };

struct stap_script {
  uint32_t state;  // handlers run only while this is STAP_RUNNING
  uint32_t errors, skipped;
  struct stap_image image;
  const struct stap_system *system;
  uint32_t string_size, saved_size;
  struct stap_global *globals;
  struct stap_probe *probes;
  uint32_t ncontexts;
  struct stap_context **contexts;
};

struct stap_frame {
  const struct stap_insn *call;     // the CALL that made this frame
  const struct stap_insn *catcher;  // where an error goes, or NULL
};

struct stap_context {
  int64_t *longs;  // the running function's registers
  char *strings;
  const struct stap_probe *probe;
  int32_t actions, drawn;  // left in this slice; taken from the probe's reserve
  bool locked;             // this handler holds its locks
  bool untidy;             // it has output, has been cut short, or the like
  bool cut_short;          // by an error or for want of a lock
  uint64_t started;        // for system->overdue; 0 until it first sets it
  void *event;             // for system->ask: what fired the probe
  char *saved;             // script->saved_size bytes for @entry values
  struct stap_script *script;
  uint32_t index, depth;
  char *scratch, *message;  // a string each; message is that of the latest error
  char *tokens;             // tokenize()'s string, and how far it has come
  uint32_t tokens_used;
  struct sink output;
  uint32_t output_length;
  char output_buffer[STAP_OUTPUT_SIZE];
  struct stap_frame frames[];
};

// Verify an image, which must outlive the script, and allocate all that it will ever need.
// Returns false, having told `complaints` why, if it is refused.
bool stap_load(struct stap_script *script, const void *bytes, size_t size, uint32_t ncontexts,
               const struct stap_system *system, struct stap_allocator *allocator,
               struct sink *complaints);

// An instruction's function returns where to go on, or NULL for the next instruction. Native code
// calls these too, and passes their arguments in registers.
#ifdef __i386__
#define STAP_CALLING __attribute__((regparm(2)))
#else
#define STAP_CALLING
#endif
typedef STAP_CALLING const struct stap_insn *stap_op_function(struct stap_context *c,
                                                              const struct stap_insn *insn);
extern stap_op_function *const stap_op_functions[STAP_NOPS];

// A handler is stap_start, then its instructions up to a STOP, then stap_finish.
static ALWAYS_INLINE void
stap_start(struct stap_context *c, const struct stap_probe *probe)
{
  c->probe = probe;
  c->actions = probe->actions;
}

// Drop the running handler's locks, up to but not including `end`, which may be NULL.
static ALWAYS_INLINE void
stap_unlock(const struct stap_context *c, const struct stap_lock *end)
{
  for(const struct stap_lock *lock = c->probe->locks; lock->word && lock != end; lock++) {
    if(lock->alone)
      __atomic_store_n(lock->word, 0, __ATOMIC_RELEASE);
    else
      __atomic_fetch_sub(lock->word, 1, __ATOMIC_RELEASE);
  }
}

bool stap_tidy(struct stap_context *c);

// Passes on the output, while the locks still keep it in order with other handlers', and drops
// them. Returns false if the handler was cut short.
static ALWAYS_INLINE bool
stap_finish(struct stap_context *c)
{
  bool whole = likely(!c->untidy) || stap_tidy(c);
  if(c->locked) {
    stap_unlock(c, NULL);
    c->locked = false;
  }
  return whole;
}

// Interpret the handlers of the begin probes, while no other handler can run.
void stap_run_begin(struct stap_context *c);

// The same for the end probes or, after a failure, the error probes. Then sum up errors and skips.
void stap_run_end(struct stap_context *c);

// Count a hit whose handler could not run. Too many of them end the script.
void stap_skip(struct stap_script *script);
