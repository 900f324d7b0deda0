// wc: count lines, words and bytes.
#include "user/lib/utility.h"

enum { LINES, WORDS, BYTES, COLUMNS };

static uint64_t totals[COLUMNS];

static void
print(const uint64_t counts[COLUMNS], const char *name)
{
  const char *gap = "";
  for(int i = 0; i < COLUMNS; i++) {
    if(flag[(int)"lwc"[i]] || !(flag['l'] || flag['w'] || flag['c'])) {
      printf("%s%llu", gap, counts[i]);
      gap = " ";
    }
  }
  printf("%s%s\n", name ? " " : "", name ? name : "");
}

static void
count(FILE *f, const char *name)
{
  uint64_t counts[COLUMNS] = { 0 };
  bool in_word = false;
  char buffer[BUFSIZ];
  for(size_t got = sizeof(buffer); got == sizeof(buffer); counts[BYTES] += got) {
    got = fread(buffer, 1, sizeof(buffer), f);
    for(size_t i = 0; i < got; i++) {
      counts[LINES] += buffer[i] == '\n';
      counts[WORDS] += !in_word && !isspace(buffer[i]);
      in_word = !isspace(buffer[i]);
    }
  }
  print(counts, name);
  for(int i = 0; i < COLUMNS; i++)
    totals[i] += counts[i];
}

int
main(int argc UNUSED, char *argv[])
{
  char **paths = read_flags(argv, "clw", 0, "[-clw] [FILE...]");
  int status = for_each_input(paths, count);
  if(count_words(paths) > 1)
    print(totals, "total");
  return status;
}
