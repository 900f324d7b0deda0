// watch.h: how punchtest asks the kernel to look at each operation that it makes from now on.
#pragma once

enum watch_mode {
  WATCH_SIZE,   // it changes at most MAXOPBLOCKS blocks
  WATCH_STATE,  // and leaves the file and the bitmap in agreement
  WATCH_CUT,    // cut the power while the first that frees a block is being written
};

int watch(int fd, enum watch_mode mode);
