// variables.h: the shell's variables and parameters. Programs have no environment, so only
// subshells and scripts that are run by name see them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

extern const char *script_name;  // $0
extern char **parameters;        // $1 and on, up to a NULL
extern int last_status;          // $?
extern int last_background;      // $!
extern int shell_pid;            // $$

// The value of the variable or parameter whose name is these bytes, or "". It lasts until the
// next call.
const char *get_variable(const char *name, size_t length);
void set_variable(const char *name, size_t length, const char *value);

// Is word of the form NAME=VALUE?
bool is_assignment(const char *word);
