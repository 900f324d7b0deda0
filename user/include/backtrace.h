// backtrace.h: a program's own stack, with names, arguments and lines. The kernel decodes it.
#pragma once

// Print the caller's stack on stderr and go on. Safe in a signal handler.
void backtrace(void);
