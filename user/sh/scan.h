// scan.h: the words and operators of a command line, for the parser.
// After a syntax error the source seems to have ended, so parsing winds down by itself.
#pragma once

#include "user/sh/parse.h"

// Only the first error is told.
void syntax_error(struct source *s, const char *fmt, ...) PRINTF_LIKE(2, 3);

// Skip blanks and comments, and return the next character without taking it: NUL at the end.
char scan_peek(struct source *s);

// Is this operator or keyword next? scan_take also takes it.
bool scan_sees(struct source *s, const char *token);
bool scan_take(struct source *s, const char *token);

// The next word as typed, from malloc, or NULL if something else comes next.
char *scan_word(struct source *s);
