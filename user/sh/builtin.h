// builtin.h: the commands that the shell runs itself.
#pragma once

struct builtin {
  const char *name;
  int (*run)(char *argv[]);
};

// NULL if there is none of that name.
const struct builtin *find_builtin(const char *name);

int builtin_test(char *argv[]);
