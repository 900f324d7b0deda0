// fs.h: struct dirent, and the sizes by which xv6 programs choose their workloads.
#pragma once

#include "lib/abi/dirent.h"

// These describe xv6's disk. Clew's files can be far larger.
#define ROOTINO 1
#define BSIZE 512
#define NDIRECT 12
#define NINDIRECT (BSIZE / sizeof(unsigned))
#define MAXFILE (NDIRECT + NINDIRECT)
