// fsrace DIRECTORY STEPS SEED [poweroff]: six processes fight over a few names.
// With poweroff, the machine goes off while the other five are still at it.
#include "user/lib/utility.h"

static uint32_t state;
static char data[40000];

static uint32_t
random_below(uint32_t n)
{
  state = state * 1664525 + 1013904223;
  return (state >> 12) % n;
}

static char *
random_path(char *path, const char *top)
{
  size_t n = random_below(8) ? snprintf(path, 64, "%s", top) : snprintf(path, 64, ".");
  for(int depth = 1 + (int)random_below(3); depth > 0; depth--)
    n += snprintf(path + n, 64 - n, "/%c", 'a' + (int)random_below(3));
  return path;
}

static int
step(const char *top)
{
  static int fd = -1;
  char one[64], two[64];
  random_path(one, top);
  random_path(two, top);
  switch(random_below(14)) {
  case 0:
  case 1:
    return mkdir(one);
  case 2:
  case 3:
  case 4:
    return unlink(one);
  case 5:
  case 6:
  case 7:
    return rename(one, two);
  case 8:
    return link(one, two);
  case 9:
    close(fd);
    return fd = open(one, O_CREATE | O_RDWR | (random_below(2) ? O_TRUNC : O_APPEND));
  case 10:
    return write(fd, data, (int)random_below(sizeof(data)));
  case 11:
    return lseek(fd, 0, SEEK_SET) < 0 ? -1 : read(fd, data, sizeof(data));
  case 12:
    return chdir(one) < 0 || !getcwd(data, sizeof(data)) ? -1 : 0;
  default:
    return random_below(20) ? ftruncate(fd, (int)random_below(300000)) : sync();
  }
}

int
main(int argc, char *argv[])
{
  int id = 0, worked = 0;
  chdir(argv[1]);
  while(id < 5 && fork() != 0)
    id++;
  state = atoi(argv[3]) * 6 + id;
  for(int i = 0; i < atoi(argv[2]) || (argc > 4 && id < 5); i++) {
    if(step(argv[1]) >= 0)
      worked++;
    else if(errno == EIO || errno == ENFILE)
      dprintf(1, "unexpected error %d\n", errno);
  }
  if(argc > 4)
    poweroff(0);
  if(id == 5) {
    while(wait(NULL) > 0)
      ;
    dprintf(1, "%d steps worked\n", worked);
  }
  exit(0);
}
