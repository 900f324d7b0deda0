// stdio.h: buffered input and output. lib/format.h has printf's conversions.
//
// Output to the console leaves at the end of each line, and stderr's at the end of each call.
// A program whose stdout cannot be written says so and ends, so it need not check each printf.
#pragma once

#include <stdbool.h>

#include "lib/format.h"

#define EOF (-1)
#define BUFSIZ 2048

typedef struct stream {
  struct sink sink;  // so that format() can write to it
  int fd;
  bool writing, failed, ended;
  enum { BUFFER_UNDECIDED, BUFFER_CALL, BUFFER_LINE, BUFFER_FULL } buffering;
  char *buffer;
  int start, end;       // the bytes still to be read or written
  unsigned total;       // bytes ever written
  struct stream *next;  // among those that exit() flushes
} FILE;

extern FILE *const stdin, *const stdout, *const stderr;

// mode begins with r, w or a: a stream goes one way only.
FILE *fopen(const char *path, const char *mode);
FILE *fdopen(int fd, const char *mode);
int fclose(FILE *f);
int fflush(FILE *f);  // NULL flushes all

#define fileno(f) ((f)->fd)
#define ferror(f) ((f)->failed)
#define feof(f) ((f)->ended)

int fgetc(FILE *f);
char *fgets(char *line, int size, FILE *f);
size_t fread(void *data, size_t size, size_t count, FILE *f);

// Read a line of any length into *line, which comes from malloc and has room for *size bytes.
// Returns its length with the newline, or -1.
int getline(char **line, size_t *size, FILE *f);

int fputc(int c, FILE *f);
int fputs(const char *text, FILE *f);
int puts(const char *line);
size_t fwrite(const void *data, size_t size, size_t count, FILE *f);
int printf(const char *fmt, ...) PRINTF_LIKE(1, 2);
int fprintf(FILE *f, const char *fmt, ...) PRINTF_LIKE(2, 3);
int vfprintf(FILE *f, const char *fmt, va_list args);
int dprintf(int fd, const char *fmt, ...) PRINTF_LIKE(2, 3);
void perror(const char *what);

#define getc fgetc
#define putc fputc
#define getchar() fgetc(stdin)
#define putchar(c) fputc(c, stdout)
#define snprintf(...) ((int)format_string(__VA_ARGS__))
#define vsnprintf(...) ((int)vformat_string(__VA_ARGS__))
#define sprintf(buffer, ...) snprintf(buffer, (size_t)-1, __VA_ARGS__)
