// redirect.h: applying a command's redirections, and undoing those made in the shell itself.
#pragma once

#include "user/sh/parse.h"

// What descriptors 0 to 9 were before some redirections.
struct saved_fds {
  int copies[10];  // 0 if it was left alone, -1 if it was closed, or where it is kept
};

// With saved, which starts as zeros, they can be undone. False after a complaint.
bool redirect(const struct redirection *list, struct saved_fds *saved);
void restore_fds(struct saved_fds *saved);

// A child of the shell will never restore them.
void close_saved_fds(void);

// Give fd the number wanted instead.
void move_fd(int fd, int wanted);
