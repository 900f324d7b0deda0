// text.c: a string that grows.
#include "user/sh/text.h"

#include "user/lib/utility.h"

void
text_add(struct text *text, const char *bytes, size_t length)
{
  if(text->length + length >= text->room) {
    text->room = 2 * (text->length + length) + 16;
    text->bytes = must_realloc(text->bytes, text->room);
  }
  memcpy(text->bytes + text->length, bytes, length);
  text->length += length;
  text->bytes[text->length] = '\0';
}

void
text_add_char(struct text *text, char c)
{
  text_add(text, &c, 1);
}

char *
text_take(struct text *text)
{
  text_add(text, "", 0);
  char *bytes = text->bytes;
  *text = (struct text){ 0 };
  return bytes;
}

NOINLINE int
text_read(struct text *text, int fd)
{
  char buffer[BUFSIZ];
  int got;
  while((got = read(fd, buffer, sizeof(buffer))) > 0)
    text_add(text, buffer, got);
  return got;
}

void
text_read_line(struct text *text, int fd)
{
  for(char c = 0; c != '\n' && read(fd, &c, 1) == 1;)
    text_add_char(text, c);
}
