// text.h: a string that grows.
#pragma once

#include <stddef.h>

struct text {
  char *bytes;  // from malloc and ended by a NUL, or NULL while nothing has been added
  size_t length, room;
};

void text_add(struct text *text, const char *bytes, size_t length);
void text_add_char(struct text *text, char c);

// Give up the string, which is never NULL, and leave text empty.
char *text_take(struct text *text);

// Add all that fd has left. -1 if a read fails.
int text_read(struct text *text, int fd);

// Add one line with its newline, reading no further: the rest may be meant for another program.
void text_read_line(struct text *text, int fd);
