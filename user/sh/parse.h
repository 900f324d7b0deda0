// parse.h: from text to a tree of commands.
#pragma once

#include "user/lib/utility.h"
#include "user/sh/text.h"

#define MAX_NESTING 100  // of commands inside commands, and of scripts inside scripts

// Where commands come from.
struct source {
  const char *name;  // for messages, or NULL
  const char *at;    // the text that is still to be parsed
  // If not NULL, gives another line when that runs out. It must last until the next call.
  const char *(*next_line)(bool continued);
  int line;
  bool started;  // is a command under way?
  bool ended, failed;
  int depth;
};

struct redirection {
  int fd;
  enum { READ_FILE, WRITE_FILE, APPEND_FILE, COPY_FD } how;
  char *word;
  struct redirection *next;
};

enum command_kind {
  SIMPLE,
  PIPELINE,
  NOT,
  CHAIN,
  BACKGROUND,
  SUBSHELL,
  GROUP,
  IF,
  WHILE,
  UNTIL,
  FOR
};

// A list of commands is linked through next.
struct command {
  enum command_kind kind;
  struct strings words;  // as typed, with their quotes. FOR's first is the variable.
  struct command *condition, *body, *otherwise;
  struct redirection *redirections;
  enum { ALWAYS, AFTER_SUCCESS, AFTER_FAILURE } when;  // for the members of a CHAIN: && and ||
  struct command *next;
};

// The commands up to the end of the line, or of as many lines as they need. NULL if there are
// none, or if source->failed has been set, with a message.
struct command *parse_line(struct source *source);
void free_commands(struct command *list);

// text points at the "(" of a "$(". Returns where its ")" is.
const char *end_of_substitution(const char *text);

// The length of the variable's name that text begins with.
size_t name_length(const char *text);

// The length of the byte order mark that some editors put at the start of a file, or 0.
size_t mark_length(const char *text);
