// posix: Clew's own calls and C library, and programs that misbehave.
#pragma once

#include "user/lib/utility.h"

#include "check.h"

enum { PAGE = 4096 };

#define fails(call, error) (equal(call, -1), equal(errno, error))

extern const struct test_case signal_cases[], library_cases[], abuse_cases[];
