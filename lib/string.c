// string.c: the standard memory and string functions.
#include "lib/string.h"

#include <stdint.h>

#if !__STDC_HOSTED__

// Copies and fills go by words with the string instructions. As plain loops, the compiler
// could turn them back into calls to themselves.
void *
memcpy(void *dst, const void *src, size_t n)
{
  void *to = dst;
  size_t words = n / 4, bytes = n % 4;
  __asm__ volatile("rep movsl" : "+D"(to), "+S"(src), "+c"(words) : : "memory");
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(src), "+c"(bytes) : : "memory");
  return dst;
}

void *
memset(void *dst, int byte, size_t n)
{
  void *to = dst;
  size_t words = n / 4, bytes = n % 4;
  uint32_t fill = (uint8_t)byte * 0x01010101U;
  __asm__ volatile("rep stosl" : "+D"(to), "+c"(words) : "a"(fill) : "memory");
  __asm__ volatile("rep stosb" : "+D"(to), "+c"(bytes) : "a"(fill) : "memory");
  return dst;
}

void *
memmove(void *dst, const void *src, size_t n)
{
  if((uintptr_t)dst - (uintptr_t)src >= n)  // a forward copy overwrites nothing it still needs
    return memcpy(dst, src, n);
  while(n-- > 0)
    ((volatile char *)dst)[n] = ((const char *)src)[n];
  return dst;
}

int
memcmp(const void *a, const void *b, size_t n)
{
  const uint8_t *left = a, *right = b;
  for(size_t i = 0; i < n; i++)
    if(left[i] != right[i])
      return left[i] - right[i];
  return 0;
}

void *
memchr(const void *memory, int byte, size_t n)
{
  const uint8_t *bytes = memory;
  for(size_t i = 0; i < n; i++)
    if(bytes[i] == (uint8_t)byte)
      return (void *)&bytes[i];
  return NULL;
}

size_t
strlen(const char *s)
{
  return strnlen(s, SIZE_MAX);
}

size_t
strnlen(const char *s, size_t max)
{
  size_t n = 0;
  while(n < max && s[n])
    n++;
  return n;
}

int
strcmp(const char *a, const char *b)
{
  return strncmp(a, b, SIZE_MAX);
}

int
strncmp(const char *a, const char *b, size_t max)
{
  for(size_t i = 0; i < max && (a[i] || b[i]); i++)
    if(a[i] != b[i])
      return (uint8_t)a[i] - (uint8_t)b[i];
  return 0;
}

char *
strchr(const char *s, int c)
{
  for(; *s != (char)c; s++)
    if(!*s)
      return NULL;
  return (char *)s;
}

char *
strrchr(const char *s, int c)
{
  for(size_t i = strlen(s) + 1; i-- > 0;)
    if(s[i] == (char)c)
      return (char *)&s[i];
  return NULL;
}

char *
strstr(const char *text, const char *wanted)
{
  size_t n = strlen(wanted);
  for(; strncmp(text, wanted, n) != 0; text++)
    if(!*text)
      return NULL;
  return (char *)text;
}

#endif

char *
safestrcpy(char *dst, const char *src, size_t size)
{
  if(size > 0) {
    size_t n = strnlen(src, size - 1);
    memmove(dst, src, n);
    dst[n] = '\0';
  }
  return dst;
}
