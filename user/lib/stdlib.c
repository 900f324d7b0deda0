// stdlib.c: reading numbers, and sorting.
#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

static int
digit_value(int c)
{
  return isdigit(c) ? c - '0' : isalpha(c) ? tolower(c) - 'a' + 10 : INT32_MAX;
}

long
strtol(const char *text, char **end, int base)
{
  const char *at = text;
  while(isspace(*at))
    at++;
  bool negative = *at == '-';
  at += negative || *at == '+';
  if((base == 0 || base == 16) && at[0] == '0' && tolower(at[1]) == 'x' &&
     digit_value(at[2]) < 16) {
    base = 16;
    at += 2;
  } else if(base == 0) {
    base = *at == '0' ? 8 : 10;
  }

  const char *digits = at;
  int64_t n = 0, most = (int64_t)INT32_MAX + negative;
  for(; digit_value(*at) < base; at++) {
    n = n * base + digit_value(*at);
    if(n > most) {
      n = most;
      errno = ERANGE;
    }
  }
  if(end)
    *end = (char *)(at == digits ? text : at);
  return negative ? -n : n;
}

int
atoi(const char *text)
{
  return strtol(text, NULL, 10);
}

static void
swap(char *a, char *b, size_t size)
{
  while(size-- > 0) {
    char byte = a[size];
    a[size] = b[size];
    b[size] = byte;
  }
}

// Heapsort: it needs no memory, and no input is slow.
void
qsort(void *array, size_t count, size_t size, int (*compare)(const void *, const void *))
{
  char *items = array;
  for(size_t unheaped = count / 2; count > 1;) {
    if(unheaped > 0)
      unheaped--;
    else
      swap(items, items + --count * size, size);
    for(size_t parent = unheaped, child; (child = 2 * parent + 1) < count; parent = child) {
      if(child + 1 < count && compare(items + child * size, items + (child + 1) * size) < 0)
        child++;
      if(compare(items + parent * size, items + child * size) >= 0)
        break;
      swap(items + parent * size, items + child * size, size);
    }
  }
}
