// bootargs.c: the kernel's command line. Written once at boot, so it needs no lock.
#include "kernel/bootargs.h"

#include "lib/string.h"

static char words[BOOTARGS_MAX + 1];  // each ends in a NUL
static size_t used;

static int
hex_digit(char c)
{
  static const char digits[] = "0123456789abcdef0123456789ABCDEF";
  const char *found = c ? strchr(digits, c) : NULL;
  return found ? (found - digits) % 16 : -1;
}

bool
bootargs_init(const char *line)
{
  for(; *line && used < BOOTARGS_MAX; line++) {
    char c = *line;
    if(c == ' ' || c == '\t') {
      c = '\0';
    } else if(c == '%' && hex_digit(line[1]) >= 0 && hex_digit(line[2]) >= 0) {
      c = (char)(hex_digit(line[1]) * 16 + hex_digit(line[2]));
      line += 2;
    }
    words[used++] = c;
  }
  return *line == '\0';
}

const char *
bootarg(const char *key)
{
  const char *value = NULL;
  size_t length = strlen(key);
  for(const char *word = words; word < words + used; word += strlen(word) + 1)
    if(strncmp(word, key, length) == 0 && (word[length] == '=' || word[length] == '\0'))
      value = word + length + (word[length] == '=');
  return value;
}

bool
bootarg_is(const char *key, const char *value)
{
  const char *given = bootarg(key);
  return given && strcmp(given, value) == 0;
}
