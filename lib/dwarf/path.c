// path.c: joins the three pieces of a source file's path.
#include "lib/dwarf/line.h"
#include "lib/string.h"

#define PIECE_MAX 4096  // no system has longer paths, but a hostile file may

// Drop the pieces that come before an absolute one, and put the rest in order.
static size_t
needed_pieces(const struct dwarf_path *path, const char *pieces[3])
{
  const char *all[] = { path->base, path->directory, path->name };
  size_t count = 0;
  for(size_t i = 0; i < NELEM(all); i++) {
    if(all[i] && all[i][0] == '/')
      count = 0;
    if(all[i] && all[i][0])
      pieces[count++] = all[i];
  }
  return count;
}

static void
write_text(struct sink *out, const char *text)
{
  out->write(out, text, strnlen(text, PIECE_MAX));
}

void
dwarf_format_full_path(struct sink *out, const struct dwarf_path *path)
{
  const char *pieces[3];
  size_t count = path->name ? needed_pieces(path, pieces) : 0;
  if(count == 0)
    write_text(out, "??");
  for(size_t i = 0; i < count; i++) {
    if(i > 0)
      write_text(out, "/");
    write_text(out, pieces[i]);
  }
}

static const char *
without_dots(const char *piece)
{
  while(piece && piece[0] == '.' && (piece[1] == '/' || piece[1] == '\0'))
    for(piece++; *piece == '/';)
      piece++;
  return piece;
}

void
dwarf_format_path(struct sink *out, const struct dwarf_path *path)
{
  struct dwarf_path tidy = {
    without_dots(path->base),
    without_dots(path->directory),
    without_dots(path->name),
  };
  // In version 5, directory 0 is the base over again.
  if(path->base && path->directory && strcmp(path->base, path->directory) == 0)
    tidy.base = NULL;
  dwarf_format_full_path(out, &tidy);
}
