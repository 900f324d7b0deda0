// Reading and writing files.
#include "conform.h"

static void
open_flags(void)
{
  int fd = open("flags", O_CREATE);
  check(write(fd, "x", 1) == -1 && read(fd, big, 1) == 0);
  fd = open("flags", O_WRONLY);
  check(write(fd, "abcdef", 6) == 6 && read(fd, big, 1) == -1);
  fd = open("flags", O_WRONLY | O_RDWR);
  check(write(fd, "A", 1) == 1 && read(fd, big, 1) == -1);
  fd = open("flags", O_CREATE | O_RDWR);  // it does not truncate
  check(read(fd, big, 2) == 2 && write(fd, "C", 1) == 1);
  check(holds("flags", "AbCdef"));
  equal(unlink("flags"), 0);
  equal(open("flags", O_RDWR), -1);
}

static void
stat_has_20_bytes(void)
{
  int words[6] = { [5] = 77 };
  struct stat *st = (struct stat *)words;
  check(fstat(open("/", O_RDONLY), st) == 0 && sizeof(*st) == 20 && words[5] == 77);
  check((short)words[0] == 1 && words[1] == 1 && words[2] == 1);
  put("counted", "12345");
  check(link("counted", "counted2") == 0 && fstat(open("counted", O_RDONLY), st) == 0);
  check((short)words[0] == 2 && (short)words[3] == 2 && words[4] == 5);
  check(mkdir("fresh") == 0 && stat("fresh", st) == 0 && st->nlink == 1);
  check(fstat(0, st) == 0 && st->type == 3);
  check(unlink("counted") == 0 && unlink("counted2") == 0 && unlink("fresh") == 0);
}

static void
devices(void)
{
  check(mknod("second", 1, 5) == 0 && mknod("second", 1, 1) == -1);
  equal(write(open("second", O_WRONLY), "\n", 1), 1);
  check(open("second", O_CREATE | O_RDWR) == -1 && mknod("nothing", 999, 30000) == 0);
  int fd = open("nothing", O_RDWR);
  check(fd >= 0 && read(fd, big, 1) == -1 && write(fd, big, 1) == -1);
  check(unlink("second") == 0 && unlink("nothing") == 0 && exists("console"));
}

static void
offset_is_shared(void)
{
  int fd = open("shared", O_CREATE | O_RDWR), copy = dup(fd);
  int pid = spawn(for(int i = 0; i < 1000; i++) equal(write(fd, "kkkkkkkkkk", 10), 10));
  for(int i = 0; i < 1000; i++)
    equal(write(copy, "PPPPPPPPPP", 10), 10);
  equal(outcome(pid), 0);
  int counts[2] = { 0, 0 };
  fd = open("shared", O_RDONLY);
  for(int got; (got = read(fd, big, sizeof(big))) > 0;)
    while(got-- > 0)
      counts[big[got] == 'k']++;
  check(counts[0] == 10000 && counts[1] == 10000 && unlink("shared") == 0);
}

// Write total bytes in pieces of one size, and read them back in pieces of another.
static void
round_trip(const char *path, int total, int write_size, int read_size)
{
  int fd = open(path, O_CREATE | O_RDWR), salt = getpid();
  for(int at = 0; at < total; at += write_size) {
    for(int i = 0; i < write_size; i++)
      big[i] = (at + i) % 253 + salt;
    equal(write(fd, big, write_size), write_size);
  }
  close(fd);
  fd = open(path, O_RDONLY);
  for(int at = 0; at < total; at += read_size) {
    equal(read(fd, big, read_size), MIN(read_size, total - at));
    for(int i = 0; i < MIN(read_size, total - at); i++)
      equal(big[i], (char)((at + i) % 253 + salt));
  }
  check(read(fd, big, 1) == 0 && close(fd) == 0 && unlink(path) == 0);
}

static void
counts_are_never_short(void)
{
  round_trip("sizes", 71680, 512, 512);
  round_trip("sizes", 2000, 10, 2000);
  round_trip("sizes", 12000, 600, 300);
  for(int size = 5680; size > 0; size -= 471)
    round_trip("sizes", 2 * size, size, 8192);
}

static void
five_writers_at_once(void)
{
  int pids[5];
  for(int i = 0; i < 5; i++)
    pids[i] = spawn(round_trip(numbered("writer%d", i), 10500, 500, 512));
  for(int i = 0; i < 5; i++)
    equal(outcome(pids[i]), 0);
}

static void
unlinked_file_lives_on(void)
{
  put("ghost", "old");
  int fd = open("ghost", O_RDWR), reader = open("ghost", O_RDONLY);
  equal(unlink("ghost"), 0);
  put("ghost", "newer");
  check(yields(fd, "old") && write(fd, "er", 2) == 2 && yields(reader, "older"));
  check(holds("ghost", "newer") && unlink("ghost") == 0);
}

static void
links(void)
{
  put("one", "text");
  check(link("one", "one") == -1 && link("one", "README") == -1 && link(".", "two") == -1);
  check(link("one", "two") == 0 && unlink("one") == 0 && !exists("one") && holds("two", "text"));
  check(link("one", "three") == -1 && unlink("two") == 0 && unlink("two") == -1);
}

static char *
odd_name(int n)
{
  static char name[4] = "z";
  name[1] = '0' + n / 70;
  name[2] = '0' + n % 70;  // punctuation, and letters of both cases
  return name;
}

static void
five_hundred_links(void)
{
  struct stat st;
  put("linked", "");
  for(int i = 0; i < 500; i++)
    equal(link("linked", odd_name(i)), 0);
  check(stat("linked", &st) == 0 && st.nlink == 501 && unlink("linked") == 0);
  for(int i = 0; i < 500; i++)
    equal(unlink(odd_name(i)), 0);
}

static void
four_creators_at_once(void)
{
  int pids[4];
  for(int p = 0; p < 4; p++)
    pids[p] = spawn(for(int i = 0; i < 20; i++) {
      put(odd_name(20 * p + i), "");
      if(i % 2)
        equal(unlink(odd_name(20 * p + i - 1)), 0);
    });
  for(int p = 0; p < 4; p++)
    equal(outcome(pids[p]), 0);
  for(int i = 0; i < 80; i++)
    equal(unlink(odd_name(i)), i % 2 ? 0 : -1);
}

static void
contend_for_name(uint random)
{
  for(int i = 0; i < 200; i++) {
    random = random * 69069 + 1;
    if(random >> 30 == 0)
      equal(close(open("fought", O_CREATE | O_RDWR)), 0);
    else if(random >> 30 == 1)
      link("cat", "fought");
    else if(random >> 30 == 2)
      exists("fought");
    else
      unlink("fought");
  }
}

static void
races_for_one_name(void)
{
  struct stat before, after;
  stat("cat", &before);
  int pid = spawn(contend_for_name(1));
  contend_for_name(2);
  equal(outcome(pid), 0);
  unlink("fought");
  check(stat("cat", &after) == 0 && after.size == before.size && after.nlink == before.nlink);
}

const struct test_case file_cases[] = {
  CASE(open_flags),
  CASE(stat_has_20_bytes),
  CASE(devices),
  CASE(offset_is_shared),
  CASE(counts_are_never_short),
  CASE(five_writers_at_once),
  CASE(unlinked_file_lives_on),
  CASE(links),
  CASE(five_hundred_links),
  CASE(four_creators_at_once),
  CASE(races_for_one_name),
  { 0 },
};
