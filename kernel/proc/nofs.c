// nofs.c: lets the process code link until the file system defines these.
#include "kernel/panic.h"

static void
missing(void)
{
  panic("this kernel has no file system yet");
}

#define MISSING(name) void name(void) __attribute__((weak, alias("missing")))
MISSING(fs_init);
MISSING(fs_inherit);
MISSING(fs_release);
MISSING(fs_shutdown);
MISSING(file_open);
MISSING(file_pread);
MISSING(fileclose);
MISSING(file_is_regular);
