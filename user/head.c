// head: print the first lines or bytes of each file.
#include "user/lib/utility.h"

static int amount;
static bool show_names;

static void
print_start(FILE *f, const char *name)
{
  if(show_names)
    printf("==> %s <==\n", name);
  for(int done = 0, c; done < amount && (c = fgetc(f)) != EOF; done += flag['c'] || c == '\n')
    putchar(c);
}

int
main(int argc UNUSED, char *argv[])
{
  char **paths = read_amount(argv, &amount);
  show_names = count_words(paths) > 1;
  return for_each_input(paths, print_start);
}
