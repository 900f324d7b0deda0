// conform: what programs built for xv6 may rely on. It uses xv6's calls, and fits its 4 KiB stack.
#pragma once

#include "types.h"

#include "fcntl.h"
#include "fs.h"
#include "stat.h"
#include "user.h"

#include "check.h"

enum { PAGE = 4096 };

extern const struct test_case call_cases[], memory_cases[], file_cases[], name_cases[];
extern char big[8192];
extern char *self;  // the program's path

// Was it linked as xv6 links, at address 0?
int xv6_layout(void);

// Make a file that holds text.
void put(const char *path, const char *text);

// Does the rest of fd, or the file at path, hold just text?
int yields(int fd, const char *text);
int holds(const char *path, const char *text);

int exists(const char *path);

// A name with a number in it, which lasts until the next call.
char *numbered(const char *fmt, int n);
