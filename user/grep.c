// grep: print the lines that match a pattern, made of ^ $ . * [...] and \ to quote one.
#include "user/lib/utility.h"

#define SYNOPSIS "[-cFilnqv] PATTERN [FILE...]"

// The part of the pattern that matches one byte or, with a star, any number of them.
struct atom {
  bool accepts[256];
  bool starred;
};

static struct atom *atoms;
static int natoms;
static bool from_start, to_end;

static bool *reached;  // reached[i]: the atoms before i match some text that ends here
static bool show_names, found;

// Fill in atom from the start of pattern, and return the rest.
static const char *
compile_atom(const char *pattern, struct atom *atom)
{
  const char *rest = pattern + 1;
  bool plain = flag['F'] || (*pattern != '.' && *pattern != '[');
  if(!flag['F'] && *pattern == '\\') {
    if(!*rest || isalnum(*rest) || strchr("(){}|+?<>", *rest))
      errx(EXIT_USAGE, "'%.2s' is not supported: patterns have ^ $ . * and [...]", pattern);
    pattern = rest++;
  } else if(!plain && strncmp(pattern, "[[:", 3) == 0) {
    errx(EXIT_USAGE, "named classes are not supported: write a range, as in [0-9]");
  }
  bool inverse = !plain && strncmp(pattern, "[^", 2) == 0;
  for(int c = 0; c < 256; c++) {
    bool in = !plain || c == (unsigned char)*pattern;
    if(!plain && *pattern == '[' && !(rest = match_set(pattern + 1, '^', c, &in)))
      errx(EXIT_USAGE, "a [ in the pattern has no ]");
    atom->accepts[c] = in;
  }
  for(int c = 'a'; flag['i'] && c <= 'z'; c++) {
    bool *lower = &atom->accepts[c], *upper = &atom->accepts[toupper(c)];
    *lower = *upper = inverse ? *lower && *upper : *lower || *upper;
  }
  for(atom->starred = false; !flag['F'] && *rest == '*'; rest++)
    atom->starred = true;
  return rest;
}

static void
compile(const char *pattern)
{
  atoms = must_realloc(NULL, strlen(pattern) * sizeof(*atoms));
  reached = must_realloc(NULL, strlen(pattern) + 1);
  from_start = !flag['F'] && *pattern == '^';
  for(pattern += from_start; *pattern;) {
    to_end = !flag['F'] && strcmp(pattern, "$") == 0;
    pattern = to_end ? "" : compile_atom(pattern, &atoms[natoms++]);
  }
}

// Follow every way to match at once. Trying them in turn can take exponential time.
static bool
matches(const unsigned char *line, int length)
{
  memset(reached, false, natoms + 1);
  for(int at = 0;; at++) {
    reached[0] |= at == 0 || !from_start;
    for(int i = 0; i < natoms; i++)
      reached[i + 1] |= reached[i] && atoms[i].starred;
    if(at == length || (reached[natoms] && !to_end))
      return reached[natoms];
    reached[natoms] = false;
    for(int i = natoms - 1; i >= 0; i--) {
      bool step = reached[i] && atoms[i].accepts[line[at]];
      reached[i] = step && atoms[i].starred;
      reached[i + 1] |= step && !atoms[i].starred;
    }
  }
}

static void
search(FILE *f, const char *name)
{
  static char *line;
  static size_t size;
  int count = 0;
  for(int number = 1, length; (length = getline(&line, &size, f)) > 0; number++) {
    length -= line[length - 1] == '\n';
    int text = length - (length > 0 && line[length - 1] == '\r');  // $ comes before a CRLF
    if(matches((unsigned char *)line, text) == flag['v'])
      continue;
    found = true;
    count++;
    if(flag['q'])
      exit(EXIT_SUCCESS);
    if(flag['l']) {
      puts(name ? name : "-");
      return;
    }
    if(flag['c'])
      continue;
    if(show_names)
      printf("%s:", name);
    if(flag['n'])
      printf("%d:", number);
    line[length] = '\n';
    fwrite(line, 1, length + 1, stdout);
  }
  if(flag['c'])
    printf("%s%s%d\n", show_names ? name : "", show_names ? ":" : "", count);
}

int
main(int argc UNUSED, char *argv[])
{
  char **operands = read_flags(argv, "cFilnqv", 1, SYNOPSIS);
  compile(operands[0]);
  show_names = count_words(operands) > 2;
  return for_each_input(operands + 1, search) ? 2 : !found;
}
