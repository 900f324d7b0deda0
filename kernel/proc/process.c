// process.c: user processes need a file system, which is still to come.
#include "kernel/proc/process.h"

#include "kernel/panic.h"

void
userinit(void)
{
  panic("this kernel cannot run processes yet");
}

void
exit(int status UNUSED)
{
  panic("this kernel cannot run processes yet");
}
