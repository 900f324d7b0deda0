// conform [CASE], run from /. It also runs itself, with an argument that begins with '-'.
#include "conform.h"

char big[8192];
char *self;

int main(int argc, char *argv[]);

int
xv6_layout(void)
{
  volatile uint address = (uint)main;
  return address == 0;
}

void
put(const char *path, const char *text)
{
  int fd = open(path, O_CREATE | O_WRONLY);
  equal(write(fd, text, strlen(text)), strlen(text));
  equal(close(fd), 0);
}

int
yields(int fd, const char *text)
{
  int got = read(fd, big, sizeof(big) - 1);
  big[got < 0 ? 0 : got] = '\0';
  return got >= 0 && strcmp(big, text) == 0;
}

int
holds(const char *path, const char *text)
{
  int fd = open(path, O_RDONLY), same = yields(fd, text);
  close(fd);
  return same;
}

int
exists(const char *path)
{
  return close(open(path, O_RDONLY)) == 0;
}

char *
numbered(const char *fmt, int n)
{
  static char name[32];
  format_string(name, sizeof(name), fmt, n);
  return name;
}

// The strings lie at the top of the stack, the first one highest, and the pointers below them.
static void
check_entry(int argc, char *argv[])
{
  uint *words = (uint *)argv;
  equal(words[-3], 0xffffffff);
  equal(words[-2], argc);
  equal(words[-1], argv);
  char *top = sbrk(0);
  equal((uint)top % PAGE, 0);
  for(int i = 0; i < argc; i++) {
    top -= (strlen(argv[i]) + 4) & ~3;
    equal(argv[i], top);
  }
  equal(argv[argc], 0);
  equal(&argv[argc + 1], top);
}

int
main(int argc, char *argv[])
{
  self = argv[0];
  if(argc > 1 && argv[1][0] == '-') {
    check_entry(argc, argv);
    if(argv[1][1] == 'r')
      return 0;
    if(argv[1][1] == 'k') {  // what exec keeps
      equal(getpid(), atoi(argv[2]));
      check(yields(3, "rest") && exists("inner"));
    }
    finish(argc);
  }
  const struct test_case *const lists[] = { call_cases, memory_cases, file_cases, name_cases };
  for(int i = 0; i < 4; i++)
    run_cases(lists[i], argv[1]);
  exit();
}
