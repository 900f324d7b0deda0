// utility.h: what Clew's own programs have in common. Those that return a bool have complained
// by the time they return false.
#pragma once

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PATH_MAX 4096
#define EXIT_USAGE 2
#define SYSTEM_SHELL "/sbin/sh"  // for command lines, as a course may have replaced /sh

// The operands and options that follow the program's name, as in "[-v] FILE...".
NORETURN void usage(const char *synopsis);

// Read options that take no value. flag['v'] is then true for -v. Returns the operands, of which
// there must be at least `least`.
char **read_flags(char *argv[], const char *letters, int least, const char *synopsis);
extern bool flag[128];

int count_words(char *const words[]);

// Is all of text a decimal number that fits?
bool parse_int(const char *text, int *value);

// The same, but it ends the program unless the number is there and at least `least`.
int number_argument(const char *text, int least);

// Call use() for each file in paths, where "-" is the standard input, as is an empty list. Then
// name is NULL. Returns an exit status.
int for_each_input(char *paths[], void (*use)(FILE *f, const char *name));

// These end the program when memory runs out.
void *must_realloc(void *memory, size_t size);
char *must_format(const char *fmt, ...) PRINTF_LIKE(1, 2);

// A list of strings that it owns. items ends with a NULL, or is NULL while the list is empty.
struct strings {
  char **items;
  int count;
};

void strings_add(struct strings *list, char *string);
void strings_sort(struct strings *list);
void strings_free(struct strings *list);

// Add a directory's names, less "." and "..", and sort them. -1 with errno if that fails.
int list_directory(const char *path, struct strings *names);

// directory/name, from malloc.
char *join_path(const char *directory, const char *name);
bool is_directory(const char *path);

// For cp, mv and ln: call act() for each path but the last, with the name that it is to get.
// That is the last path, or a name inside it if it is a directory. Returns an exit status.
int for_each_source(char *paths[], bool (*act)(const char *from, const char *to));

// With recursive, these also take directories.
bool copy_path(const char *from, const char *to, bool recursive);
bool remove_path(const char *path, bool recursive);

// One of the [...] sets of file name patterns and regular expressions. set points past the '[',
// and a '^' or a negator there inverts it. Returns where the set ends, or NULL if it does not, and
// says whether c is in it.
const char *match_set(const char *set, char negator, char c, bool *found);

// The options of head and tail: -n LINES, -LINES or -c BYTES, which sets flag['c'].
// Returns the files. *amount is 10 unless they say otherwise.
char **read_amount(char *argv[], int *amount);
