// err.c: error messages.
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *
strerror(int error)
{
  static const char *const texts[] = {
    [0] = "Success",
    [EPERM] = "Operation not permitted",
    [ENOENT] = "No such file or directory",
    [ESRCH] = "No such process",
    [EINTR] = "Interrupted system call",
    [EIO] = "Input/output error",
    [ENXIO] = "No such device or address",
    [E2BIG] = "Argument list too long",
    [ENOEXEC] = "Exec format error",
    [EBADF] = "Bad file descriptor",
    [ECHILD] = "No child processes",
    [EAGAIN] = "Resource temporarily unavailable",
    [ENOMEM] = "Out of memory",
    [EACCES] = "Permission denied",
    [EFAULT] = "Bad address",
    [EBUSY] = "Device or resource busy",
    [EEXIST] = "File exists",
    [EXDEV] = "Invalid cross-device link",
    [ENODEV] = "No such device",
    [ENOTDIR] = "Not a directory",
    [EISDIR] = "Is a directory",
    [EINVAL] = "Invalid argument",
    [ENFILE] = "Too many open files in system",
    [EMFILE] = "Too many open files",
    [ENOTTY] = "Not the console",
    [EFBIG] = "File too large",
    [ENOSPC] = "No space left on device",
    [ESPIPE] = "Illegal seek",
    [EROFS] = "Read-only file system",
    [EMLINK] = "Too many links",
    [EPIPE] = "Broken pipe",
    [ERANGE] = "Result out of range",
    [ENAMETOOLONG] = "File name too long",
    [ENOSYS] = "Function not implemented",
    [ENOTEMPTY] = "Directory not empty",
    [ELOOP] = "Too many levels of symbolic links",
  };
  return (unsigned)error < NELEM(texts) && texts[error] ? texts[error] : "Unknown error";
}

void
perror(const char *what)
{
  fprintf(stderr, "%s%s%s\n", what ? what : "", what && *what ? ": " : "", strerror(errno));
}

// reason may be NULL.
static void
complain(const char *reason, const char *fmt, va_list args)
{
  char message[1024];
  bool cut = vformat_string(message, sizeof(message), fmt, args) >= sizeof(message);
  fflush(stdout);  // so that the two keep their order
  fprintf(stderr, "%s: %s%s%s%s\n", program_name, message, cut ? "..." : "", reason ? ": " : "",
          reason ? reason : "");
}

#define COMPLAIN(reason, fmt)                                                                      \
  do {                                                                                             \
    va_list args;                                                                                  \
    va_start(args, fmt);                                                                           \
    complain(reason, fmt, args);                                                                   \
    va_end(args);                                                                                  \
  } while(0)

void
warn(const char *fmt, ...)
{
  COMPLAIN(strerror(errno), fmt);
}

void
warnx(const char *fmt, ...)
{
  COMPLAIN(NULL, fmt);
}

void
err(int status, const char *fmt, ...)
{
  COMPLAIN(strerror(errno), fmt);
  exit(status);
}

void
errx(int status, const char *fmt, ...)
{
  COMPLAIN(NULL, fmt);
  exit(status);
}
