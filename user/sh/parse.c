// parse.c: the shell's grammar, by recursive descent.
//
//   list     = chain, ended by ";", "&" or a newline, and so on
//   chain    = pipeline { "&&" pipeline | "||" pipeline }
//   pipeline = ["!"] command { "|" command }
//   command  = words | "(" list ")" | "{" list "}" | if | while | until | for, with redirections
#include "user/sh/parse.h"

#include "user/sh/scan.h"

static struct command *parse_list(struct source *s, bool many_lines);

static struct command *
new_command(enum command_kind kind, struct command *body)
{
  struct command *c = must_realloc(NULL, sizeof(*c));
  *c = (struct command){ .kind = kind, .body = body };
  return c;
}

void
free_commands(struct command *list)
{
  for(struct command *c; (c = list); free(c)) {
    list = c->next;
    strings_free(&c->words);
    free_commands(c->condition);
    free_commands(c->body);
    free_commands(c->otherwise);
    for(struct redirection *r; (r = c->redirections); free(r)) {
      c->redirections = r->next;
      free(r->word);
    }
  }
}

static void
expected(struct source *s, const char *what)
{
  char next = scan_peek(s);
  if(!next || next == '\n')
    syntax_error(s, "syntax error: %s is missing", what);
  else
    syntax_error(s, "syntax error: %s should come before '%.*s'", what,
                 (int)MIN(strcspn(s->at, " \t\r\n"), 20), s->at);
}

static void
expect(struct source *s, const char *token)
{
  char quoted[16];
  snprintf(quoted, sizeof(quoted), "'%s'", token);
  if(!scan_take(s, token))
    expected(s, quoted);
}

static void
skip_newlines(struct source *s)
{
  while(scan_take(s, "\n"))
    ;
}

static bool
list_ends(struct source *s)
{
  static const char *const closers[] = { ")", "}", "then", "elif", "else", "fi", "do", "done" };
  for(size_t i = 0; i < NELEM(closers); i++)
    if(scan_sees(s, closers[i]))
      return true;
  return !scan_peek(s);
}

// Returns where the next one is to be linked, or NULL if no redirection comes next.
static struct redirection **
parse_redirection(struct source *s, struct redirection **link)
{
  bool numbered = isdigit(scan_peek(s));
  char arrow = s->at[numbered];
  if(arrow != '<' && arrow != '>')
    return NULL;
  struct redirection *r = *link = must_realloc(NULL, sizeof(*r));
  *r = (struct redirection){ .fd = numbered ? *s->at++ - '0' : arrow == '>' };
  if(scan_take(s, "<<"))
    syntax_error(s, "here-documents (<<) are not supported");
  else if(scan_take(s, ">&") || scan_take(s, "<&"))
    r->how = COPY_FD;
  else if(scan_take(s, ">>"))
    r->how = APPEND_FILE;
  else if(scan_take(s, ">"))
    r->how = WRITE_FILE;
  else if(scan_take(s, "<"))
    r->how = READ_FILE;
  if(!(r->word = scan_word(s)))
    expected(s, "a file name");
  return &r->next;
}

// The commands inside a compound command, and the word that closes them if there is just one.
static struct command *
parse_block(struct source *s, const char *closer)
{
  struct command *list = parse_list(s, true);
  if(!list)
    expected(s, "a command");
  if(closer)
    expect(s, closer);
  return list;
}

static struct command *
parse_if(struct source *s)
{
  struct command *first = NULL, **link = &first;
  int depth = s->depth;
  do {
    struct command *c = *link = new_command(IF, NULL);
    c->condition = parse_block(s, "then");
    c->body = parse_block(s, NULL);
    link = &c->otherwise;
    s->depth++;  // an elif is an if inside an else
  } while(scan_take(s, "elif"));
  if(scan_take(s, "else"))
    *link = parse_block(s, NULL);
  expect(s, "fi");
  s->depth = depth;
  return first;
}

static struct command *
parse_loop(struct source *s, enum command_kind kind)
{
  struct command *c = new_command(kind, NULL);
  c->condition = parse_block(s, "do");
  c->body = parse_block(s, "done");
  return c;
}

static struct command *
parse_for(struct source *s)
{
  struct command *c = new_command(FOR, NULL);
  char *word = scan_word(s);
  if(!word || word[name_length(word)])
    syntax_error(s, "syntax error: a variable's name should follow 'for'");
  strings_add(&c->words, word);
  if(!scan_take(s, "in"))
    strings_add(&c->words, must_format("\"$@\""));
  else
    while((word = scan_word(s)))
      strings_add(&c->words, word);
  scan_take(s, ";");
  skip_newlines(s);
  expect(s, "do");
  c->body = parse_block(s, "done");
  return c;
}

static struct command *
parse_compound(struct source *s)
{
  if(scan_take(s, "("))
    return new_command(SUBSHELL, parse_block(s, ")"));
  if(scan_take(s, "{"))
    return new_command(GROUP, parse_block(s, "}"));
  if(scan_take(s, "if"))
    return parse_if(s);
  if(scan_take(s, "while"))
    return parse_loop(s, WHILE);
  if(scan_take(s, "until"))
    return parse_loop(s, UNTIL);
  if(scan_take(s, "for"))
    return parse_for(s);
  if(scan_take(s, "case"))
    syntax_error(s, "'case' is not supported");
  return NULL;
}

static struct command *
parse_command(struct source *s)
{
  if(++s->depth > MAX_NESTING)
    syntax_error(s, "commands are nested over %d deep", MAX_NESTING);
  if(list_ends(s))
    expected(s, "a command");
  struct command *c = parse_compound(s);
  if(!c)
    c = new_command(SIMPLE, NULL);
  char *word;
  for(struct redirection **link = &c->redirections, **next;;) {
    if((next = parse_redirection(s, link)))
      link = next;
    else if(c->kind == SIMPLE && (word = scan_word(s)))
      strings_add(&c->words, word);
    else
      break;
  }
  if(c->kind == SIMPLE && c->words.count == 0 && !c->redirections)
    expected(s, "a command");
  if(c->words.count == 1 && scan_sees(s, "()"))
    syntax_error(s, "functions are not supported");
  s->depth--;
  return c;
}

static struct command *
parse_pipeline(struct source *s)
{
  bool negated = scan_take(s, "!");
  struct command *first = parse_command(s);
  for(struct command *last = first; !scan_sees(s, "||") && scan_take(s, "|"); last = last->next) {
    skip_newlines(s);
    last->next = parse_command(s);
  }
  if(first->next)
    first = new_command(PIPELINE, first);
  return negated ? new_command(NOT, first) : first;
}

static struct command *
parse_chain(struct source *s)
{
  struct command *first = parse_pipeline(s);
  bool both;
  for(struct command *last = first; (both = scan_take(s, "&&")) || scan_take(s, "||");) {
    skip_newlines(s);
    last->next = parse_pipeline(s);
    last = last->next;
    last->when = both ? AFTER_SUCCESS : AFTER_FAILURE;
  }
  return first->next ? new_command(CHAIN, first) : first;
}

static struct command *
parse_list(struct source *s, bool many_lines)
{
  struct command *first = NULL, **link = &first;
  for(bool more = true; more; link = &(*link)->next) {
    if(many_lines)
      skip_newlines(s);
    if(list_ends(s) || scan_sees(s, "\n"))
      break;
    *link = parse_chain(s);
    if(scan_take(s, "&"))
      *link = new_command(BACKGROUND, *link);
    else
      more = scan_take(s, ";") || scan_sees(s, "\n");
  }
  return first;
}

struct command *
parse_line(struct source *s)
{
  s->started = s->failed = false;
  struct command *list = parse_list(s, false);
  if(!scan_take(s, "\n") && scan_peek(s))
    syntax_error(s, "syntax error: '%.*s' is out of place", (int)MIN(strcspn(s->at, " \t\r\n"), 20),
                 s->at);
  if(!s->failed)
    return list;
  free_commands(list);
  return NULL;
}
