// expand.c: variables, command substitution, splitting and quotes.
#include "user/sh/expand.h"

#include "user/sh/run.h"
#include "user/sh/variables.h"

// The field being made. It is kept twice: as it stands, and as a pattern that remembers what
// was quoted.
struct expansion {
  struct strings *fields;  // NULL if there is to be no splitting
  struct text plain, pattern;
  bool begun;  // "" makes a field, though an empty variable does not
  bool wild;
};

static void
add_char(struct expansion *e, char c, bool quoted)
{
  text_add_char(&e->plain, c);
  if(c == '\\' || (quoted && strchr("*?[", c)))
    text_add_char(&e->pattern, '\\');
  text_add_char(&e->pattern, c);
  e->wild |= !quoted && strchr("*?[", c);
  e->begun = true;
}

static void
end_field(struct expansion *e)
{
  int before = e->fields->count;
  if(e->wild)
    glob(e->pattern.bytes, e->fields);
  if(e->begun && e->fields->count == before)  // a pattern that matches nothing stays as it is
    strings_add(e->fields, text_take(&e->plain));
  free(e->plain.bytes);
  free(e->pattern.bytes);
  *e = (struct expansion){ .fields = e->fields };
}

static void
add_value(struct expansion *e, const char *value, bool quoted)
{
  for(; *value; value++) {
    if(!quoted && e->fields && isspace(*value))
      end_field(e);
    else
      add_char(e, *value, quoted);
  }
}

// "$@" is a field for each parameter, and "$*" is one for all.
static void
add_parameters(struct expansion *e, bool separate, bool quoted)
{
  for(char **parameter = parameters; *parameter; parameter++) {
    if(parameter != parameters && separate && e->fields)
      end_field(e);
    else if(parameter != parameters)
      add_value(e, " ", quoted);
    add_value(e, *parameter, quoted);
    e->begun |= quoted;
  }
}

// at points just past a '$'. Returns where the rest of the word begins.
static const char *
add_dollar(struct expansion *e, const char *at, bool quoted)
{
  if(*at == '(') {
    const char *end = end_of_substitution(at);
    char *commands = must_format("%.*s", (int)(end - at - 1), at + 1);
    char *output = run_for_output(commands);
    add_value(e, output, quoted);
    free(commands);
    free(output);
    return end + 1;
  }
  if(*at == '@' || *at == '*') {
    add_parameters(e, *at == '@', quoted);
    return at + 1;
  }
  bool braced = *at == '{';
  size_t length = name_length(at);
  if(braced)
    length = strcspn(++at, "}");
  else if(*at && strchr("?$!#0123456789", *at))
    length = 1;
  add_value(e, length ? get_variable(at, length) : "$", quoted);
  return at + length + braced;
}

// The scanner has seen to it that every quote is closed.
static void
add_word(struct expansion *e, const char *at)
{
  for(bool quoted = false; *at;) {
    char c = *at++;
    if(c == '\'' && !quoted) {
      for(e->begun = true; *at != '\''; at++)
        add_char(e, *at, true);
      at++;
    } else if(c == '"') {
      quoted = !quoted;
      e->begun |= quoted && strncmp(at, "$@\"", 3) != 0;
    } else if(c == '\\' && *at && (!quoted || strchr("$`\"\\", *at))) {
      add_char(e, *at++, true);
    } else if(c == '$') {
      at = add_dollar(e, at, quoted);
    } else {
      add_char(e, c, quoted);
    }
  }
}

void
expand_word(const char *word, struct strings *fields)
{
  struct expansion e = { .fields = fields };
  add_word(&e, word);
  end_field(&e);
}

char *
expand_value(const char *word)
{
  struct expansion e = { 0 };
  add_word(&e, word);
  free(e.pattern.bytes);
  return text_take(&e.plain);
}
