// user.h: xv6's system calls and library. A program that includes it is linked with this folder.
#pragma once

struct stat;

// Processes
int fork(void);
int exec(const char *path, char **argv);
__attribute__((noreturn)) int exit(void);
int wait(void);
int kill(int pid);
int getpid(void);
char *sbrk(int bytes);
int sleep(int ticks);
int uptime(void);

// Files
int open(const char *path, int flags);
int close(int fd);
int read(int fd, void *buffer, int size);
int write(int fd, const void *buffer, int size);
int pipe(int *fds);
int dup(int fd);
int fstat(int fd, struct stat *st);
int stat(const char *path, struct stat *st);
int chdir(const char *path);
int mkdir(const char *path);
int mknod(const char *path, short major, short minor);
int link(const char *old_path, const char *new_path);
int unlink(const char *path);

// Knows %d, %x, %p, %s, %c and %%, with no widths. Hexadecimal is in capitals.
void printf(int fd, const char *fmt, ...);

// Read a line from descriptor 0, keeping its newline. It is empty at the end of the input.
char *gets(char *line, int size);

int atoi(const char *digits);         // knows no sign
char *strchr(const char *s, char c);  // does not find the NUL
int strcmp(const char *a, const char *b);
char *strcpy(char *dst, const char *src);
unsigned strlen(const char *s);
void *memmove(void *dst, const void *src, int size);
void *memset(void *dst, int byte, unsigned size);
void *malloc(unsigned size);
void free(void *memory);
