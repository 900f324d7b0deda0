// backtrace.c: asks the kernel for this program's trace.
#include <backtrace.h>
#include <errno.h>
#include <unistd.h>

void
backtrace(void)
{
  static const char cut[] = "\n  (trace cut: it is too long)\n";
  char text[16384];
  int saved_errno = errno;
  int length = syscall(SYS_stack_text, text, sizeof(text));
  if(length > 0)
    write(STDERR_FILENO, text, MIN(length, (int)sizeof(text) - 1));
  if(length >= (int)sizeof(text))
    write(STDERR_FILENO, cut, sizeof(cut) - 1);
  errno = saved_errno;
}
