// scan.c: the words and operators of a command line.
#include "user/sh/scan.h"

#define ENDS_WORD " \t\r\n;&|<>()"

void
syntax_error(struct source *s, const char *fmt, ...)
{
  char message[128];
  va_list args;
  va_start(args, fmt);
  vsnprintf(message, sizeof(message), fmt, args);
  va_end(args);
  if(!s->failed && s->name)
    warnx("%s:%d: %s", s->name, s->line, message);
  else if(!s->failed)
    warnx("%s", message);
  s->failed = true;
  s->at = "";
}

// Asks for a line only when there is no going on without one, so nobody is prompted too early.
static char
current(struct source *s)
{
  if(!*s->at && !s->ended && !s->failed) {
    const char *line = s->next_line ? s->next_line(s->started) : NULL;
    s->ended = !line;
    s->at = line ? line : "";
  }
  if(s->at[0] == '\r' && s->at[1] == '\n')
    s->at++;
  return *s->at;
}

static char
advance(struct source *s)
{
  char c = current(s);
  s->at += c != '\0';
  s->line += c == '\n';
  s->started = true;
  return c;
}

// A backslash joins the next line to this one.
static bool
skip_join(struct source *s)
{
  if(current(s) != '\\' || s->at[1 + (s->at[1] == '\r')] != '\n')
    return false;
  advance(s);
  advance(s);
  return true;
}

char
scan_peek(struct source *s)
{
  while(skip_join(s) || (current(s) && strchr(" \t\r", current(s)) && advance(s)))
    ;
  if(current(s) == '#')
    s->at += strcspn(s->at, "\n");
  return current(s);
}

bool
scan_sees(struct source *s, const char *token)
{
  size_t length = strlen(token);
  if(scan_peek(s) != *token || strncmp(s->at, token, length) != 0)
    return false;
  return strchr(ENDS_WORD, *token) || strchr(ENDS_WORD, s->at[length]);
}

bool
scan_take(struct source *s, const char *token)
{
  if(!scan_sees(s, token))
    return false;
  while(*token++)
    advance(s);
  return true;
}

static void copy_piece(struct source *s, struct text *word, char within);

// Copy up to and with the character that closes a quote or a parenthesis.
static void
copy_until(struct source *s, struct text *word, char closer)
{
  if(++s->depth > MAX_NESTING)
    syntax_error(s, "quotes and substitutions are nested over %d deep", MAX_NESTING);
  while(current(s) && current(s) != closer) {
    if(closer == '\'')
      text_add_char(word, advance(s));
    else
      copy_piece(s, word, closer);
  }
  if(!current(s))
    syntax_error(s, "syntax error: a closing %c is missing", closer);
  text_add_char(word, advance(s));
  s->depth--;
}

// Copy one character, or all that it opens.
static void
copy_piece(struct source *s, struct text *word, char within)
{
  if(skip_join(s))
    return;
  char c = advance(s);
  text_add_char(word, c);
  if(c == '\\' && current(s)) {
    text_add_char(word, advance(s));
  } else if(c == '`') {
    syntax_error(s, "`...` is not supported; write $(...)");
  } else if(c == '$' && strncmp(s->at, "((", 2) == 0) {
    syntax_error(s, "arithmetic with $((...)) is not supported");
  } else if(c == '$' && *s->at == '{') {
    size_t length = isdigit(s->at[1]) ? strspn(s->at + 1, "0123456789") : name_length(s->at + 1);
    if(length == 0 || s->at[1 + length] != '}')
      syntax_error(s, "only a name may stand in ${...}");
  } else if(c == '$' && *s->at == '(') {
    text_add_char(word, advance(s));
    copy_until(s, word, ')');
  } else if(within != '"' && (c == '\'' || c == '"' || c == '(')) {
    copy_until(s, word, c == '(' ? ')' : c);
  }
}

char *
scan_word(struct source *s)
{
  struct text word = { 0 };
  scan_peek(s);
  while(!strchr(ENDS_WORD, current(s)))
    copy_piece(s, &word, '\0');
  return word.bytes;
}

const char *
end_of_substitution(const char *text)
{
  struct source s = { .at = text + 1 };
  struct text copy = { 0 };
  copy_until(&s, &copy, ')');
  free(copy.bytes);
  return s.at - 1;
}

size_t
name_length(const char *text)
{
  size_t length = 0;
  while(isalpha(text[length]) || text[length] == '_' || (length > 0 && isdigit(text[length])))
    length++;
  return length;
}

size_t
mark_length(const char *text)
{
  return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}
