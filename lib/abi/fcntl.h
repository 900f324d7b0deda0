// fcntl.h: the flags of open and the origins of lseek.
#pragma once

// xv6's. A file is readable unless O_WRONLY is set. O_CREATE keeps what an existing file holds.
#define O_RDONLY 0x000
#define O_WRONLY 0x001
#define O_RDWR 0x002
#define O_CREATE 0x200

// As in xv6, O_CREATE refuses an existing device, unless O_TRUNC or O_APPEND comes with it.
#define O_TRUNC 0x400   // empty a file that is opened for writing
#define O_APPEND 0x800  // every write goes to the end
#define O_EXCL 0x1000   // with O_CREATE: fail if the name exists

#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
