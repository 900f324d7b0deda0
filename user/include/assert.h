// assert.h: a failed assertion names its condition and ends the program with a trace.
#pragma once

#include <err.h>
#include <stdlib.h>

#define assert(condition)                                                                          \
  ((condition) ? (void)0                                                                           \
               : (warnx("%s:%d: assertion failed: %s", __FILE__, __LINE__, #condition), abort()))
