// err.h: complaints on stderr, after the program's name, as in BSD.
#pragma once

#include "lib/macros.h"

extern const char *program_name;

// warn and err add the reason that errno gives. err and errx then exit.
void warn(const char *fmt, ...) PRINTF_LIKE(1, 2);
void warnx(const char *fmt, ...) PRINTF_LIKE(1, 2);
NORETURN void err(int status, const char *fmt, ...) PRINTF_LIKE(2, 3);
NORETURN void errx(int status, const char *fmt, ...) PRINTF_LIKE(2, 3);
