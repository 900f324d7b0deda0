// locks.h: what SYS_locks and SYS_lockstat take and give.
#pragma once

#include <stdint.h>

enum { LOCKS_HELD, LOCKS_GRAPH };  // what SYS_locks describes

enum {
  LOCKSTAT_START,  // from zero
  LOCKSTAT_STOP,
  LOCKSTAT_READ,  // gives the number of rows stored
};

#define LOCKSTAT_ROWS 2048

struct lock_counts {
  uint64_t acquisitions, contentions;
  uint64_t wait, longest_wait;  // times are in nanoseconds
  uint64_t hold, longest_hold;  // of exclusive holds only
};

// The counts for one name of one class, taken by one path. Several paths may share a site.
struct lockstat_row {
  uint32_t class;
  char name[32];
  char site[100];  // file:line
  struct lock_counts counts;
};
