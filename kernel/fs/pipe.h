// pipe.h: pipes. The struct is here so that the debugger can show it.
#pragma once

#include "kernel/mm/usercopy.h"
#include "kernel/sync/spinlock.h"

#define PIPESIZE 4096

// Readers and writers alike sleep on its address.
struct pipe {
  struct spinlock lock;    // guards the rest
  char *data;              // a ring of PIPESIZE bytes
  uint32_t nread, nwrite;  // bytes so far; the difference is what it holds
  bool readopen, writeopen;
  int sleepers;
};

// A pipe with both ends open, or NULL if memory is short.
struct pipe *pipealloc(void);

// Close one end. The second close frees the pipe.
void pipeclose(struct pipe *pipe, bool write_end);

// The buffer has been checked. Both return the bytes moved or a negative error number.
// A read waits for the first byte only, and a write until all n are in the pipe.
int piperead(struct pipe *pipe, uaddr_t dst, int n);
int pipewrite(struct pipe *pipe, uaddr_t src, int n);
