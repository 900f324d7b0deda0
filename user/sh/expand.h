// expand.h: from words as typed to the arguments that they stand for.
#pragma once

#include "user/lib/utility.h"

// Replace variables and $(...), split what they give at blanks, match file name patterns and
// remove quotes. Adds any number of fields.
void expand_word(const char *word, struct strings *fields);

// The same with no splitting and no patterns, so there is one result. It comes from malloc.
char *expand_value(const char *word);

// Add the paths that match pattern, in order. In it, a backslash quotes the next character.
void glob(const char *pattern, struct strings *paths);
