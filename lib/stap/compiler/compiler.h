// compiler.h: the `stap` command up to the point where a script runs, for guest and host alike.
//
// The passes are lexer.c, parser.c and expression.c (-p1); points.c, infer.c and check.c (-p2);
// then generate.c and values.c. The first error is reported and ends the program.
#pragma once

#include "lib/elf.h"
#include "lib/format.h"
#include "lib/stap/bytecode.h"

// What the compiler needs from the program around it.
struct stap_host {
  struct stap_allocator allocator;
  struct sink *out, *err;
  // Reads at most `most` bytes of a file, or of standard input for "-". Returns NULL or why not.
  const char *(*read_file)(const char *path, size_t most, struct bytes *contents);
  // Called at most once, and only if the script needs it. path is that of -r, or NULL. Without a
  // kernel, any function and any $variable is taken to exist.
  bool (*find_kernel)(const char *path, struct bytes *elf);
  // Fetches a section that such a file, if it has only debug data, leaves out. May be NULL.
  bool (*read_kernel)(void *to, uint32_t address, uint32_t size);
  void (*quit)(int status);  // does not return
};

// A compiled script, and what the command line says about running it.
struct stap_job {
  void *image;
  size_t size;
  const char *command;  // -c, or NULL
  int target;           // -x, or 0
  int seconds;          // -T, or 0
  bool needs_kernel;    // it has probes other than begin, end and error
};

// Returns only if there is a script to run.
void stap_command(struct stap_host *host, int argc, char **argv, struct stap_job *job);
