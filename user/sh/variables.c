// variables.c: the shell's variables and parameters.
#include "user/sh/variables.h"

#include "user/sh/parse.h"

const char *script_name = "sh";
char **parameters;
int last_status, last_background, shell_pid;

struct variable {
  char *name, *value;
  struct variable *next;
};

static struct variable *buckets[64];

// The link that points to the variable, or the NULL at which it would go.
static struct variable **
find(const char *name, size_t length)
{
  unsigned hash = 0;
  for(size_t i = 0; i < length; i++)
    hash = 31 * hash + name[i];
  struct variable **link = &buckets[hash % NELEM(buckets)];
  while(*link && (strncmp((*link)->name, name, length) != 0 || (*link)->name[length]))
    link = &(*link)->next;
  return link;
}

static const char *
as_text(int number)
{
  static char digits[12];
  snprintf(digits, sizeof(digits), "%d", number);
  return digits;
}

const char *
get_variable(const char *name, size_t length)
{
  switch(*name) {
  case '?':
    return as_text(last_status);
  case '$':
    return as_text(shell_pid);
  case '!':
    return last_background ? as_text(last_background) : "";
  case '#':
    return as_text(count_words(parameters));
  case '0' ... '9': {
    int n = length == 1 ? *name - '0' : atoi(name);
    return n == 0 ? script_name : n <= count_words(parameters) ? parameters[n - 1] : "";
  }
  default:
    return *find(name, length) ? (*find(name, length))->value : "";
  }
}

void
set_variable(const char *name, size_t length, const char *value)
{
  struct variable **link = find(name, length);
  if(!*link) {
    *link = must_realloc(NULL, sizeof(**link));
    **link = (struct variable){ .name = must_format("%.*s", (int)length, name) };
  }
  free((*link)->value);
  (*link)->value = must_format("%s", value);
}

bool
is_assignment(const char *word)
{
  return name_length(word) > 0 && word[name_length(word)] == '=';
}
