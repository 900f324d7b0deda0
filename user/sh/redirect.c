// redirect.c: redirections. Commands can name descriptors 0 to 9; the shell keeps its own above.
#include "user/sh/redirect.h"

#include "lib/abi/syscall.h"
#include "user/sh/expand.h"

enum { FIRST_PRIVATE = 10 };

static int next_private = FIRST_PRIVATE;

void
move_fd(int fd, int wanted)
{
  if(fd != wanted) {
    dup2(fd, wanted);
    close(fd);
  }
}

static bool
save(int fd, struct saved_fds *saved)
{
  if(!saved || saved->copies[fd])
    return true;
  if(next_private == NOFILE) {
    warnx("redirections are nested over %d deep", NOFILE - FIRST_PRIVATE);
    return false;
  }
  saved->copies[fd] = dup2(fd, next_private) < 0 ? -1 : next_private++;
  return true;
}

static bool
apply(const struct redirection *r, const char *target)
{
  static const int flags[] = { [READ_FILE] = O_RDONLY,
                               [WRITE_FILE] = O_WRONLY | O_CREATE | O_TRUNC,
                               [APPEND_FILE] = O_WRONLY | O_CREATE | O_APPEND };
  int fd;
  if(r->how != COPY_FD) {
    fd = open(target, flags[r->how]);
    if(fd >= 0)
      move_fd(fd, r->fd);
    return fd >= 0;
  }
  if(strcmp(target, "-") == 0) {
    close(r->fd);
    return true;
  }
  return dup2(parse_int(target, &fd) && fd < FIRST_PRIVATE ? fd : -1, r->fd) >= 0;
}

bool
redirect(const struct redirection *r, struct saved_fds *saved)
{
  bool ok = true;
  for(; r && ok; r = r->next) {
    char *target = expand_value(r->word);
    ok = save(r->fd, saved);
    if(ok && !(ok = apply(r, target)))
      warn("%s", target);
    free(target);
  }
  return ok;
}

void
restore_fds(struct saved_fds *saved)
{
  for(int fd = 0; fd < FIRST_PRIVATE; fd++) {
    if(saved->copies[fd] > 0) {
      move_fd(saved->copies[fd], fd);
      next_private--;
    } else if(saved->copies[fd] < 0) {
      close(fd);
    }
  }
}

void
close_saved_fds(void)
{
  while(next_private > FIRST_PRIVATE)
    close(--next_private);
}
