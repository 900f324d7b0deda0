// param.h: the kernel's limits, for xv6 programs.
#pragma once

#include "kernel/param.h"

#define MAXARG 32  // entries in exec's argv, with the 0 at its end
#define ROOTDEV 1
