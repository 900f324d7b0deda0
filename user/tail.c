// tail: print the last lines or bytes of each file.
#include "user/lib/utility.h"

static int amount;
static bool show_names;

// Where the wanted part of text begins.
static size_t
start_of_tail(const char *text, size_t length)
{
  size_t start = length;
  for(int found = 0; start > 0 && found < amount;) {
    start--;
    found += flag['c'] || (start > 0 && text[start - 1] == '\n');
  }
  return start;
}

// Whenever the buffer is full, all but its tail is dropped, so memory does not grow with the file.
static void
print_end(FILE *f, const char *name)
{
  char *text = NULL;
  size_t length = 0;
  while(!feof(f) && !ferror(f)) {
    size_t room = length + BUFSIZ;
    text = must_realloc(text, length + room);
    length += fread(text + length, 1, room, f);
    size_t start = start_of_tail(text, length);
    length -= start;
    memmove(text, text + start, length);
  }
  if(show_names)
    printf("==> %s <==\n", name);
  fwrite(text, 1, length, stdout);
  free(text);
}

int
main(int argc UNUSED, char *argv[])
{
  char **paths = read_amount(argv, &amount);
  show_names = count_words(paths) > 1;
  return for_each_input(paths, print_end);
}
