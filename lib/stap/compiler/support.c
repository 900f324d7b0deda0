// support.c: the compiler's memory, names and error messages.
#include "lib/stap/compiler/tree.h"

#define SHOWN 100  // how much of a long source line is shown on each side of the caret

void
stap_quit(struct compiler *c, int status)
{
  c->host->quit(status);
  __builtin_trap();
}

void *
stap_new(struct compiler *c, size_t size)
{
  void *memory = c->host->allocator.allocate(&c->host->allocator, size);
  if(!memory) {
    format(c->host->err, "stap: not enough memory to compile the script\n");
    stap_quit(c, 1);
  }
  return memory;
}

// Returns where the data now is. A zero byte follows it.
void *
stap_append(struct compiler *c, struct buffer *buffer, const void *data, size_t size)
{
  if(buffer->size + size >= buffer->room) {
    buffer->room = 2 * (buffer->size + size) + 32;
    char *larger = stap_new(c, buffer->room);
    buffer->data = buffer->size ? memcpy(larger, buffer->data, buffer->size) : larger;
  }
  buffer->size += size;
  buffer->data[buffer->size] = '\0';
  return memcpy(buffer->data + buffer->size - size, data, size);
}

static void
collect(struct sink *sink, const char *text, size_t length)
{
  struct text_sink *s = (struct text_sink *)sink;
  stap_append(s->c, &s->buffer, text, length);
}

struct text_sink
stap_text_sink(struct compiler *c)
{
  struct text_sink s = { .sink = { collect }, .c = c };
  collect(&s.sink, "", 0);
  return s;
}

static char *
vtext(struct compiler *c, const char *fmt, va_list args)
{
  struct text_sink s = stap_text_sink(c);
  vformat(&s.sink, fmt, args);
  return s.buffer.data;
}

char *
stap_text(struct compiler *c, const char *fmt, ...)
{
  va_list args;
  va_start(args, fmt);
  char *text = vtext(c, fmt, args);
  va_end(args);
  return text;
}

struct symbol *
stap_intern(struct compiler *c, const char *text, size_t length)
{
  uint32_t hash = 0;
  length = strnlen(text, length);
  for(size_t n = 0; n < length; n++)
    hash = hash * 31 + (uint8_t)text[n];
  struct symbol **link = &c->symbols[hash % SYMBOL_CHAINS];
  while(*link && (strncmp((*link)->text, text, length) != 0 || (*link)->text[length]))
    link = &(*link)->chain;
  if(!*link) {
    *link = stap_new(c, sizeof(struct symbol) + length + 1);
    memcpy((*link)->text, text, length);
  }
  return *link;
}

// If the pattern's first item (a character, ? or [set]) matches ch, returns what follows it.
static const char *
match_one(const char *pattern, char ch)
{
  const char *end = *pattern == '[' ? strchr(pattern, ']') : NULL;
  if(!end)
    return *pattern == '?' || *pattern == ch ? pattern + 1 : NULL;
  bool negated = pattern[1] == '!' || pattern[1] == '^', found = false;
  for(const char *p = pattern + 1 + negated; p < end; p++)
    found |= *p == ch || (p + 2 < end && p[1] == '-' && ch >= *p && ch <= p[2]);
  return found != negated ? end + 1 : NULL;
}

// Only the latest * is ever retried, which is enough and keeps this quadratic at worst.
bool
stap_glob(const char *pattern, const char *text)
{
  const char *after_star = NULL, *retry = NULL, *rest;
  while(*text) {
    if(*pattern == '*') {
      after_star = ++pattern;
      retry = text;
    } else if((rest = match_one(pattern, *text))) {
      pattern = rest;
      text++;
    } else if(after_star) {
      pattern = after_star;
      text = ++retry;
    } else {
      return false;
    }
  }
  while(*pattern == '*')
    pattern++;
  return !*pattern;
}

const char *
stap_type_name(enum stap_type type)
{
  static const char *const names[] = { "unknown", "long", "string", "stats" };
  return names[type];
}

const char *
stap_describe(struct compiler *c, const struct token *t)
{
  static const char *const kinds[] = {
    "", "identifier", "keyword", "operator", "number", "string"
  };
  if(t->kind == T_END)
    return stap_text(c, "%s EOF", t->source->name);
  const char *text = t->kind == T_KEYWORD ? "" : stap_text(c, " '%.60s'", t->symbol->text);
  return stap_text(c, "%s%s at %s:%u:%u", kinds[t->kind], text, t->source->name, t->line,
                   t->column);
}

// The caret's line repeats the source's tabs, and has one space for each UTF-8 character.
static void
show_source(struct compiler *c, const struct token *t, int indent)
{
  struct sink *err = c->host->err;
  const char *start = t->at - MIN(t->column - 1, SHOWN), *end = t->at;
  while(*end && *end != '\n' && *end != '\r' && end < t->at + SHOWN)
    end++;
  format(err, "%*ssource: %.*s\n%*s", indent, "", (int)(end - start), start, indent + 8, "");
  for(const char *p = start; p < t->at; p++)
    format(err, "%s", *p == '\t' ? "\t" : (*p & 0xc0) == 0x80 ? "" : " ");
  format(err, "^\n\n");
}

void
stap_note(struct compiler *c, const char *kind, const struct token *t, const char *message)
{
  if(t) {
    format(c->host->err, "%s: %s: %s\n", kind, message, stap_describe(c, t));
    show_source(c, t, 8);
  } else {
    format(c->host->err, "%s: %s\n", kind, message);
  }
}

void
stap_parse_error(struct compiler *c, const struct token *t, const char *fmt, ...)
{
  va_list args;
  va_start(args, fmt);
  const char *message = vtext(c, fmt, args);
  va_end(args);
  format(c->host->err, "parse error: %s\n        saw: %s\n", message, stap_describe(c, t));
  show_source(c, t, 5);
  format(c->host->err, "Pass 1: parse failed.\n");
  stap_quit(c, 1);
}

void
stap_error(struct compiler *c, const struct token *t, const char *fmt, ...)
{
  va_list args;
  va_start(args, fmt);
  const char *message = vtext(c, fmt, args);
  va_end(args);
  stap_note(c, "semantic error", t, message);
  format(c->host->err, "Pass 2: analysis failed.\n");
  stap_quit(c, 1);
}
