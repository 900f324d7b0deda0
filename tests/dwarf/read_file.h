// read_file.h: for the test programs, which read one file and give up if they cannot.
#pragma once

#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "lib/elf.h"

static inline struct bytes
read_file(const char *path)
{
  struct stat status;
  int fd = open(path, O_RDONLY);
  if(fd < 0 || fstat(fd, &status) < 0)
    err(1, "%s", path);
  const void *data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  if(data == MAP_FAILED)
    err(1, "%s", path);
  return (struct bytes){ data, status.st_size };
}
