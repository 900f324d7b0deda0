// glob.c: file name patterns, with *, ? and [...].
#include "user/sh/expand.h"

// If the start of pattern matches c, return the rest of it.
static const char *
match_one(const char *pattern, char c)
{
  bool found;
  const char *rest = *pattern == '[' ? match_set(pattern + 1, '!', c, &found) : NULL;
  if(rest)
    return found ? rest : NULL;
  if(*pattern == '?')
    return pattern + 1;
  pattern += *pattern == '\\';
  return *pattern == c ? pattern + 1 : NULL;
}

// After a mismatch only the last star need take more: it can take whatever an earlier one could.
static bool
matches(const char *pattern, const char *name)
{
  if(*name == '.' && *pattern != '.')
    return false;
  const char *after_star = NULL, *star_took = NULL, *rest;
  while(*name) {
    if(*pattern == '*') {
      after_star = ++pattern;
      star_took = name;
    } else if((rest = match_one(pattern, *name))) {
      pattern = rest;
      name++;
    } else if(after_star) {
      pattern = after_star;
      name = ++star_took;
    } else {
      return false;
    }
  }
  return !pattern[strspn(pattern, "*")];
}

// Add to found each name in directory that matches part, with the slashes that followed part.
static void
search(const char *directory, const char *part, const char *slashes, struct strings *found)
{
  struct strings names = { 0 };
  if(strchr(part, '\\') || part[strcspn(part, "*?[")])
    list_directory(*directory ? directory : ".", &names);
  else
    strings_add(&names, must_format("%s", part));
  for(int i = 0; i < names.count; i++) {
    struct stat st;
    char *path = must_format("%s%s%s", directory, names.items[i], slashes);
    if(matches(part, names.items[i]) && (*slashes ? is_directory(path) : lstat(path, &st) == 0))
      strings_add(found, path);
    else
      free(path);
  }
  strings_free(&names);
}

void
glob(const char *pattern, struct strings *paths)
{
  struct strings matched = { 0 };
  strings_add(&matched, must_format("%s", ""));
  while(*pattern && matched.count > 0) {
    int length = strcspn(pattern, "/"), gap = strspn(pattern + length, "/");
    char *part = must_format("%.*s", length, pattern);
    struct strings longer = { 0 };
    for(int i = 0; i < matched.count; i++)
      search(matched.items[i], part, gap ? "/" : "", &longer);
    free(part);
    strings_free(&matched);
    matched = longer;
    pattern += length + gap;
  }
  for(int i = 0; i < matched.count; i++)
    strings_add(paths, matched.items[i]);
  free(matched.items);
}
