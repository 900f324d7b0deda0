// run.h: running commands. Each function that returns an int gives the status, and sets $? to it.
#pragma once

#include "user/sh/parse.h"

// What break and continue ask of the loops that are running.
extern struct loops {
  int depth;
  int to_leave;     // commands are skipped while this is above 0
  bool then_again;  // the last loop to be left goes on with its next round
} loops;

// Parse and run a line at a time. A syntax error or Ctrl-C ends it early.
int run_source(struct source *source);
int run_script(const char *path);

// What the commands write, less the newlines at its end. It comes from malloc.
char *run_for_output(const char *commands);

// Become the program or script argv[0], which is looked for in $PATH unless it has a slash.
NORETURN void run_program(char *argv[]);
