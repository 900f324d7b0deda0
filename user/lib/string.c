// string.c: the string functions that the kernel does without.
#include <stdlib.h>
#include <string.h>

char *
strcpy(char *dst, const char *src)
{
  return memcpy(dst, src, strlen(src) + 1);
}

char *
strncpy(char *dst, const char *src, size_t size)
{
  size_t length = strnlen(src, size);
  memset(dst + length, 0, size - length);
  return memcpy(dst, src, length);
}

char *
strcat(char *dst, const char *src)
{
  memcpy(dst + strlen(dst), src, strlen(src) + 1);
  return dst;
}

size_t
strspn(const char *s, const char *wanted)
{
  size_t length = 0;
  while(s[length] && strchr(wanted, s[length]))
    length++;
  return length;
}

size_t
strcspn(const char *s, const char *unwanted)
{
  size_t length = 0;
  while(s[length] && !strchr(unwanted, s[length]))
    length++;
  return length;
}

char *
strdup(const char *s)
{
  char *copy = malloc(strlen(s) + 1);
  return copy ? strcpy(copy, s) : NULL;
}
