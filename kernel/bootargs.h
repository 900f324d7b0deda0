// bootargs.h: the kernel's command line, a list of words KEY=VALUE.
#pragma once

#include <stdbool.h>

#define BOOTARGS_MAX 32768  // bytes in the command line

// Keep a copy of the command line, with each %XX turned into its byte. False if it is too long.
bool bootargs_init(const char *line);

// The last value given for key, "" for a word with no '=', or NULL.
const char *bootarg(const char *key);

bool bootarg_is(const char *key, const char *value);
