// string.h: lib/string.h, and the functions that only user programs need.
#pragma once

#include "lib/string.h"

char *strcpy(char *dst, const char *src);
char *strncpy(char *dst, const char *src, size_t size);
char *strcat(char *dst, const char *src);
size_t strspn(const char *s, const char *wanted);
size_t strcspn(const char *s, const char *unwanted);
char *strdup(const char *s);
const char *strerror(int error);
