// test.c: the commands test and [, which compare strings and numbers and ask about files.
#include "user/lib/utility.h"
#include "user/sh/builtin.h"

enum { YES, NO, BAD };

static int
test_one(const char *question, const char *word)
{
  struct stat st;
  if(question[0] != '-' || !question[1] || question[2] || !strchr("nzefds", question[1])) {
    warnx("test: '%s' is not one of -n -z -e -f -d -s", question);
    return BAD;
  }
  char letter = question[1];
  if(letter == 'n' || letter == 'z')
    return (letter == 'z') == !*word ? YES : NO;
  if(stat(word, &st) < 0)
    return NO;
  bool holds = letter == 'e' || (letter == 'f' && st.type == T_FILE) ||
               (letter == 'd' && st.type == T_DIR) || (letter == 's' && st.size > 0);
  return holds ? YES : NO;
}

static int
test_two(const char *left, const char *relation, const char *right)
{
  enum { LESS = 1, EQUAL = 2, GREATER = 4 };
  static const char *const relations[] = {
    [LESS] = "-lt",    [EQUAL] = "-eq",          [LESS | EQUAL] = "-le",
    [GREATER] = "-gt", [GREATER | LESS] = "-ne", [GREATER | EQUAL] = "-ge",
  };
  if(strcmp(relation, "=") == 0 || strcmp(relation, "!=") == 0)
    return (strcmp(left, right) == 0) == (*relation == '=') ? YES : NO;
  for(size_t accepted = 1; accepted < NELEM(relations); accepted++) {
    int a, b;
    if(strcmp(relation, relations[accepted]) != 0)
      continue;
    if(parse_int(left, &a) && parse_int(right, &b))
      return accepted & (a < b ? LESS : a == b ? EQUAL : GREATER) ? YES : NO;
    warnx("test: %s needs two numbers, not '%s' and '%s'", relation, left, right);
    return BAD;
  }
  warnx("test: '%s' is not one of = != -eq -ne -lt -le -gt -ge", relation);
  return BAD;
}

static int
evaluate(char *words[], int count)
{
  bool compares = count == 3 && (strcmp(words[1], "=") == 0 || strcmp(words[1], "!=") == 0);
  if(count > 4 || (count == 4 && strcmp(words[0], "!") != 0)) {
    warnx("test: too many arguments; join tests with && and ||");
    return BAD;
  }
  if(count > 1 && strcmp(words[0], "!") == 0 && !compares) {
    int result = evaluate(words + 1, count - 1);
    return result == BAD ? BAD : !result;
  }
  if(count < 2)
    return count == 1 && *words[0] ? YES : NO;
  return count == 2 ? test_one(words[0], words[1]) : test_two(words[0], words[1], words[2]);
}

int
builtin_test(char *argv[])
{
  int count = count_words(argv) - 1;
  if(strcmp(argv[0], "[") == 0 && strcmp(argv[count--], "]") != 0) {
    warnx("[: the closing ] is missing");
    return BAD;
  }
  return evaluate(argv + 1, count);
}
