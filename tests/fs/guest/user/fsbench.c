// fsbench: guest instructions for file and pipe work, as lines "bench NAME NUMBER".
#include "user/lib/utility.h"

static char data[65536];

static void
check(bool ok)
{
  if(!ok) {
    dprintf(2, "fsbench: error %d\n", errno);
    exit(1);
  }
}

static void
report(const char *name, int size, uint64_t start, int rounds)
{
  dprintf(1, "bench %s %d %u\n", name, size, (uint32_t)((__builtin_ia32_rdtsc() - start) / rounds));
}

static void
one_small_file(void)
{
  uint64_t start = __builtin_ia32_rdtsc();
  for(int i = 0; i < 200; i++) {
    int fd = open("/small", O_CREATE | O_RDWR);
    check(write(fd, data, 1024) == 1024 && close(fd) == 0 && unlink("/small") == 0);
  }
  report("file", 1024, start, 200);
}

static void
pipe_round_trip(void)
{
  int there[2], back[2];
  check(pipe(there) == 0 && pipe(back) == 0);
  if(fork() == 0) {
    close(there[1]);
    while(read(there[0], data, 1) == 1)
      write(back[1], data, 1);
    exit(0);
  }
  uint64_t start = __builtin_ia32_rdtsc();
  for(int i = 0; i < 2000; i++)
    check(write(there[1], data, 1) == 1 && read(back[0], data, 1) == 1);
  report("pipe", 1, start, 2000);
  close(there[1]);
  wait(NULL);
}

static void
directory(int files)
{
  static const char *const names[] = { "create", "open", "unlink" };
  check(mkdir("many") == 0);
  for(int phase = 0; phase < 3; phase++) {
    uint64_t start = __builtin_ia32_rdtsc();
    for(int i = 0; i < files; i++) {
      char path[32];
      snprintf(path, sizeof(path), "many/file%d", phase ? i * 7 % files : i);
      check((phase == 2 ? unlink(path) : close(open(path, phase ? O_RDONLY : O_CREATE))) == 0);
    }
    report(names[phase], files, start, files);
  }
  check(unlink("many") == 0);
}

static void
large_file(int kibibytes)
{
  static const char *const names[] = { "write", "read" };
  for(int phase = 0; phase < 2; phase++) {
    uint64_t start = __builtin_ia32_rdtsc();
    int fd = open("large", O_CREATE | O_RDWR), n = sizeof(data);
    for(int i = 0; i < kibibytes / 64; i++)
      check((phase ? read(fd, data, n) : write(fd, data, n)) == n);
    check(close(fd) == 0);
    report(names[phase], kibibytes, start, kibibytes / 4);
  }
  uint64_t start = __builtin_ia32_rdtsc();
  check(unlink("large") == 0);
  report("free", kibibytes, start, kibibytes / 4);
}

int
main(void)
{
  one_small_file();
  pipe_round_trip();
  directory(500);
  directory(5000);
  large_file(640);
  large_file(6400);
  return 0;
}
