// calls.h: what the kernel and programs agree on.
#pragma once

#include "lib/abi/process.h"

#define SYS_triple 22
#define SYS_setname 23
#define SYS_children 24

struct child {
  int pid;
  int exited;  // 1 if it has ended and has not been waited for, else 0
  char name[PROC_NAME_SIZE];
};
