// utility.c: arguments, input files and lists of strings, for Clew's own programs.
#include "user/lib/utility.h"

bool flag[128];

void
usage(const char *synopsis)
{
  fprintf(stderr, "usage: %s %s\n", program_name, synopsis);
  exit(EXIT_USAGE);
}

int
count_words(char *const words[])
{
  int count = 0;
  while(words[count])
    count++;
  return count;
}

char **
read_flags(char *argv[], const char *letters, int least, const char *synopsis)
{
  int argc = count_words(argv);
  for(int letter; (letter = getopt(argc, argv, letters)) != -1; flag[letter] = true)
    if(letter == '?')
      usage(synopsis);
  optind = MIN(optind, argc);  // argv may lack even the program's name
  if(argc - optind < least)
    usage(synopsis);
  return argv + optind;
}

bool
parse_int(const char *text, int *value)
{
  char *end;
  errno = 0;
  *value = strtol(text, &end, 10);
  return end != text && !*end && errno == 0;
}

int
number_argument(const char *text, int least)
{
  int value;
  if(!parse_int(text, &value) || value < least)
    errx(EXIT_USAGE, "'%s' is not a whole number from %d to %d", text, least, INT32_MAX);
  return value;
}

static bool
use_input(const char *path, void (*use)(FILE *f, const char *name))
{
  bool standard = !path || strcmp(path, "-") == 0;
  if(!standard && is_directory(path)) {
    warnx("%s: %s", path, strerror(EISDIR));
    return false;
  }
  FILE *f = standard ? stdin : fopen(path, "r");
  if(f)
    use(f, path);
  bool ok = f && !ferror(f);
  if(!ok)
    warn("%s", standard ? "standard input" : path);
  if(f && !standard)
    fclose(f);
  return ok;
}

int
for_each_input(char *paths[], void (*use)(FILE *f, const char *name))
{
  bool ok = paths[0] || use_input(NULL, use);
  for(; *paths; paths++)
    ok &= use_input(*paths, use);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

void *
must_realloc(void *memory, size_t size)
{
  memory = realloc(memory, size);
  if(!memory)
    errx(EXIT_FAILURE, "out of memory");
  return memory;
}

char *
must_format(const char *fmt, ...)
{
  va_list args;
  va_start(args, fmt);
  size_t size = vformat_string(NULL, 0, fmt, args) + 1;  // it works on a copy of args
  char *text = must_realloc(NULL, size);
  vformat_string(text, size, fmt, args);
  va_end(args);
  return text;
}

void
strings_add(struct strings *list, char *string)
{
  if((list->count & (list->count - 1)) == 0)  // double the room at each power of two
    list->items = must_realloc(list->items, (2 * list->count + 2) * sizeof(char *));
  list->items[list->count++] = string;
  list->items[list->count] = NULL;
}

static int
compare_strings(const void *a, const void *b)
{
  return strcmp(*(char *const *)a, *(char *const *)b);
}

void
strings_sort(struct strings *list)
{
  qsort(list->items, list->count, sizeof(char *), compare_strings);
}

void
strings_free(struct strings *list)
{
  for(int i = 0; i < list->count; i++)
    free(list->items[i]);
  free(list->items);
  *list = (struct strings){ 0 };
}

const char *
match_set(const char *set, char negator, char c, bool *found)
{
  bool inverse = *set == '^' || *set == negator;
  const unsigned char *first = (const unsigned char *)set + inverse, *at = first;
  *found = inverse;
  for(; *at && (*at != ']' || at == first); at++) {
    unsigned char low = *at;
    if(at[1] == '-' && at[2] && at[2] != ']')
      at += 2;
    if((unsigned char)c >= low && (unsigned char)c <= *at)
      *found = !inverse;
  }
  return *at ? (const char *)at + 1 : NULL;
}

char **
read_amount(char *argv[], int *amount)
{
  int argc = count_words(argv);
  *amount = 10;
  if(argc > 1 && argv[1][0] == '-' && isdigit(argv[1][1]))
    *amount = number_argument(argv[optind++] + 1, 0);
  for(int letter; (letter = getopt(argc, argv, "c:n:")) != -1;) {
    if(letter == '?' || *optarg == '+')
      usage("[-n LINES | -c BYTES] [FILE...]");
    flag['c'] = letter == 'c';
    *amount = number_argument(optarg, 0);
  }
  return argv + MIN(optind, argc);
}
