// dirent.h: the two forms in which a program can list a directory.
#pragma once

#include <stdint.h>

#define DIRSIZ 14
#define NAME_MAX 255

// What read() of a directory gives, as in xv6. A name of DIRSIZ bytes or more is cut and has no
// NUL.
struct dirent {
  unsigned short inum;
  char name[DIRSIZ];
};

// What getdents() gives.
struct direntry {
  uint32_t ino;
  char name[NAME_MAX + 1];
};
