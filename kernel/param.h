// param.h: the sizes of the kernel's fixed tables. This file is for assembly too.
#pragma once

#include "lib/abi/syscall.h"  // NPROC and NOFILE, which programs know too

#define NCPU 8            // CPUs
#define MAXPATH 4096      // bytes in a path, with its NUL
#define KSTACKSIZE 16384  // bytes in a kernel stack
#define HZ 100            // timer interrupts a second
