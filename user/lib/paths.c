// paths.c: listing, copying and removing files and trees of them, for Clew's own programs.
// A directory is read in full and closed before its contents are visited, so depth needs no
// descriptors. PATH_MAX bounds it.
#include "user/lib/utility.h"

char *
join_path(const char *directory, const char *name)
{
  size_t length = strlen(directory);
  return must_format("%s%s%s", directory, length && directory[length - 1] != '/' ? "/" : "", name);
}

// The last name in path, from malloc.
static char *
base_name(const char *path)
{
  const char *end = path + strlen(path);
  while(end > path && end[-1] == '/')
    end--;
  const char *start = end;
  while(start > path && start[-1] != '/')
    start--;
  return must_format("%.*s", (int)(end - start), start);
}

static bool
is_dot(const char *name)
{
  return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

static bool
failed(const char *path)
{
  warn("%s", path);
  return false;
}

bool
is_directory(const char *path)
{
  struct stat st;
  return stat(path, &st) == 0 && st.type == T_DIR;
}

NOINLINE int
list_directory(const char *path, struct strings *names)
{
  int fd = open(path, O_RDONLY), count;
  if(fd < 0)
    return -1;
  struct direntry entries[16];
  while((count = getdents(fd, entries, NELEM(entries))) > 0)
    for(int i = 0; i < count; i++)
      if(!is_dot(entries[i].name))
        strings_add(names, must_format("%s", entries[i].name));
  close(fd);
  strings_sort(names);
  return count;
}

int
for_each_source(char *paths[], bool (*act)(const char *from, const char *to))
{
  int sources = count_words(paths) - 1;
  const char *target = paths[sources];
  if(!is_directory(target)) {
    if(sources > 1 || (*target && target[strlen(target) - 1] == '/' && !is_directory(paths[0])))
      errx(EXIT_FAILURE, "%s: %s", target, strerror(ENOTDIR));
    return !act(paths[0], target);
  }
  bool ok = true;
  for(int i = 0; i < sources; i++) {
    char *name = base_name(paths[i]), *to = join_path(target, name);
    ok &= act(paths[i], to);
    free(name);
    free(to);
  }
  return !ok;
}

static bool
same_file(const struct stat *a, const struct stat *b)
{
  return a->dev == b->dev && a->ino == b->ino;
}

static bool
copy_file(const char *from, const char *to)
{
  static char buffer[16384];
  int in = open(from, O_RDONLY), got = 0;
  if(in < 0)
    return failed(from);
  int out = open(to, O_WRONLY | O_CREATE | O_TRUNC);
  bool ok = out >= 0;
  while(ok && (got = read(in, buffer, sizeof(buffer))) > 0)
    ok = write(out, buffer, got) == got;
  if(!ok || got < 0)
    ok = failed(ok ? from : to);
  close(in);
  close(out);
  return ok;
}

// Is the directory at path the same as outer, or somewhere below it?
static bool
lies_in(const char *path, const struct stat *outer)
{
  struct stat st, below = { 0 };
  char *up = must_format("%s", path);
  bool inside = false;
  for(; !inside && stat(up, &st) == 0 && !same_file(&st, &below); below = st) {
    inside = same_file(&st, outer);
    char *next = join_path(up, "..");
    free(up);
    up = next;
  }
  free(up);
  return inside;
}

static bool
copy_directory(const char *from, const struct stat *source, const char *to)
{
  bool made = !is_directory(to);
  if(made && mkdir(to) < 0)
    return failed(to);
  if(lies_in(to, source)) {
    if(made)
      unlink(to);
    warnx("cannot copy %s into itself", from);
    return false;
  }
  struct strings names = { 0 };
  bool ok = list_directory(from, &names) == 0 || failed(from);
  for(int i = 0; i < names.count; i++) {
    char *old_path = join_path(from, names.items[i]), *new_path = join_path(to, names.items[i]);
    ok &= copy_path(old_path, new_path, true);
    free(old_path);
    free(new_path);
  }
  strings_free(&names);
  return ok;
}

bool
copy_path(const char *from, const char *to, bool recursive)
{
  struct stat source, target;
  if((recursive ? lstat : stat)(from, &source) < 0)
    return failed(from);
  if(stat(to, &target) == 0 && same_file(&source, &target))
    warnx("%s and %s are the same file", from, to);
  else if(source.type == T_FILE || (source.type == T_DEV && !recursive))
    return copy_file(from, to);
  else if(source.type != T_DIR)
    warnx("%s: cannot copy a device or a symbolic link", from);
  else if(!recursive)
    warnx("%s: %s (-r copies one)", from, strerror(EISDIR));
  else
    return copy_directory(from, &source, to);
  return false;
}

bool
remove_path(const char *path, bool recursive)
{
  struct stat st;
  bool ok = true;
  if(recursive && lstat(path, &st) == 0 && st.type == T_DIR) {
    char *name = base_name(path);
    ok = *name && !is_dot(name);
    free(name);
    struct strings names = { 0 };
    if(!ok)
      warnx("%s: will not remove '/', '.' or '..'", path);
    else if(list_directory(path, &names) < 0)
      ok = failed(path);
    for(int i = 0; i < names.count; i++) {
      char *inner = join_path(path, names.items[i]);
      ok &= remove_path(inner, true);
      free(inner);
    }
    strings_free(&names);
  }
  return ok && (unlink(path) == 0 || failed(path));
}
