// edit.c: the line editor. It draws with nothing but backspaces, which the screen and every
// terminal understand. Text is UTF-8, and each character is taken to fill one column.
#include "user/sh/edit.h"

#include "user/lib/utility.h"
#include "user/sh/job.h"
#include "user/sh/text.h"

#define CTRL(letter) ((letter) - '@')

enum { ESCAPE = 0x1b, RUBOUT = 0x7f, HISTORY = 100 };
enum { KEY_DELETE = 256, KEY_UP, KEY_DOWN, KEY_UNKNOWN };

static struct text line;
static size_t cursor;

static char *history[HISTORY];  // entry n is at n % HISTORY
static int entries;

static bool
continues_character(char byte)
{
  return (byte & 0xc0) == 0x80;
}

static size_t
before(size_t at)
{
  while(at > 0 && continues_character(line.bytes[--at]))
    ;
  return at;
}

static size_t
after(size_t at)
{
  while(at < line.length && continues_character(line.bytes[++at]))
    ;
  return at;
}

static int
columns(size_t from, size_t to)
{
  int count = 0;
  for(; from < to; from++)
    count += !continues_character(line.bytes[from]);
  return count;
}

static struct text drawing;  // what is to be written before the next key is read

static void
draw_many(char c, int count)
{
  while(count-- > 0)
    text_add_char(&drawing, c);
}

static void
move_to(size_t at)
{
  draw_many('\b', columns(at, cursor));
  for(; cursor < at; cursor++)
    text_add_char(&drawing, line.bytes[cursor] == '\t' ? ' ' : line.bytes[cursor]);
  cursor = at;
}

// Put text in the place of the bytes from `from` up to `to`, and the cursor after it.
static void
replace(size_t from, size_t to, const char *text)
{
  size_t length = strlen(text), rest = line.length - to;
  int old_columns = columns(from, to);
  move_to(from);
  text_add(&line, text, length);  // only to make room
  memmove(line.bytes + from + length, line.bytes + to, rest);
  memcpy(line.bytes + from, text, length);
  line.length = from + length + rest;
  line.bytes[line.length] = '\0';

  move_to(line.length);
  int left_over = old_columns - columns(from, from + length);
  draw_many(' ', left_over);
  draw_many('\b', left_over);
  move_to(from + length);
}

static void
draw(void)
{
  if(drawing.length > 0)
    write(STDERR_FILENO, drawing.bytes, drawing.length);
  drawing.length = 0;
}

static int
next_byte(void)
{
  int byte;
  while((byte = readkey()) < 0 && errno == EINTR)
    ;
  return byte < 0 ? CTRL('D') : byte;
}

// Terminals send keys such as the arrows as ESC, then [ or O, perhaps numbers, and a letter or ~.
static int
next_key(void)
{
  int byte = next_byte();
  if(byte != ESCAPE)
    return byte;
  if((byte = next_byte()) != '[' && byte != 'O')
    return byte;
  int number = byte = next_byte();
  for(int digits = 1; isdigit(byte) || byte == ';'; digits++) {
    number = digits > 1 ? 0 : number;
    byte = next_byte();
  }
  switch(byte == '~' ? number : byte) {
  case 'A':
    return KEY_UP;
  case 'B':
    return KEY_DOWN;
  case 'C':
    return CTRL('F');
  case 'D':
    return CTRL('B');
  case 'H':
  case '1':
  case '7':
    return CTRL('A');
  case 'F':
  case '4':
  case '8':
    return CTRL('E');
  case '3':
    return KEY_DELETE;
  default:
    return byte < ' ' ? byte : KEY_UNKNOWN;
  }
}

static size_t
start_of_word(void)
{
  size_t at = cursor;
  while(at > 0 && isspace(line.bytes[at - 1]))
    at--;
  while(at > 0 && !isspace(line.bytes[at - 1]))
    at--;
  return at;
}

static void
edit(int key)
{
  if(key == CTRL('A') || key == CTRL('E'))
    move_to(key == CTRL('A') ? 0 : line.length);
  else if(key == CTRL('B') || key == CTRL('F'))
    move_to(key == CTRL('B') ? before(cursor) : after(cursor));
  else if(key == '\b' || key == RUBOUT)
    replace(before(cursor), cursor, "");
  else if(key == KEY_DELETE || key == CTRL('D'))
    replace(cursor, after(cursor), "");
  else if(key == CTRL('U') || key == CTRL('W'))
    replace(key == CTRL('U') ? 0 : start_of_word(), cursor, "");
  else if(key == CTRL('K'))
    replace(cursor, line.length, "");
  else if(key == '\t' || (key >= ' ' && key < 256))
    replace(cursor, cursor, (char[]){ key, '\0' });
}

// The line being typed takes the next entry's place, so that it is there to come back to.
static void
keep_line(void)
{
  free(history[entries % HISTORY]);
  history[entries % HISTORY] = must_format("%s", line.bytes);
}

static int
oldest_entry(void)
{
  return MAX(entries - (HISTORY - 1), 0);
}

// Returns the entry that is now shown.
static int
recall(int shown, int wanted)
{
  if(wanted < oldest_entry() || wanted > entries)
    return shown;
  if(shown == entries)
    keep_line();
  replace(0, line.length, history[wanted % HISTORY]);
  return wanted;
}

const char *
edit_line(const char *prompt)
{
  line.length = cursor = 0;
  text_add(&line, "", 0);
  text_add(&drawing, prompt, strlen(prompt));
  for(int shown = entries, key; draw(), (key = next_key()) != '\n';) {
    // A Ctrl-C that ended a job is still in the input, and means nothing to us.
    if((key == CTRL('C') && interrupted) || (key == CTRL('D') && line.length == 0))
      return NULL;
    if(key == KEY_UP || key == KEY_DOWN)
      shown = recall(shown, key == KEY_UP ? shown - 1 : shown + 1);
    else
      edit(key);
  }
  move_to(line.length);
  text_add_char(&drawing, '\n');
  draw();
  if(line.length > 0 && (entries == 0 || strcmp(history[(entries - 1) % HISTORY], line.bytes))) {
    keep_line();
    entries++;
  }
  text_add_char(&line, '\n');
  return line.bytes;
}

void
print_history(void)
{
  for(int n = oldest_entry(); n < entries; n++)
    dprintf(STDOUT_FILENO, "%5d  %s\n", n + 1, history[n % HISTORY]);
}
