// punchtest: the tests of the lab "punch". The grader uses its own copy.
#include "check.h"
#include "watch.h"

int punch(int fd, int offset, int length);

static const char *folder = "/";
static int fd, size, block_size;
static char model[300 * 1024], bytes[sizeof(model)];  // what the file should hold, and does

static int
free_blocks(void)
{
  struct statfs st;
  statfs(folder, &st);
  block_size = st.block_size;
  return st.free_blocks;
}

static void
make_file(const char *where, int blocks)
{
  struct stat st;
  folder = where;
  check(chdir(folder) == 0 && stat(".", &st) == 0 && (st.dev == 2) == (folder[1] != 0),
        "this test needs a disk: add --disk scratch.img");
  free_blocks();
  size = MIN(blocks * block_size, (int)sizeof(model));
  for(int i = 0; i < size; i++)
    model[i] = 1 + i % 251;
  fd = open("punched", O_CREATE | O_TRUNC | O_RDWR);
  check(write(fd, model, size) == size, "cannot write the file");
}

static void
punch_and_compare(int offset, int length, int blocks_freed)
{
  int before = free_blocks();
  check(punch(fd, offset, length) == 0, "punch(fd, %d, %d) failed", offset, length);
  if(offset < size)
    memset(model + offset, 0, MIN(length, size - offset));
  check(lseek(fd, 0, SEEK_END) == size, "punch(fd, %d, %d) changed the size", offset, length);
  lseek(fd, 0, SEEK_SET);
  read(fd, bytes, size);
  for(int i = 0; i < size; i++)
    check(bytes[i] == model[i], "after punch(fd, %d, %d), byte %d is %d, not %d", offset, length, i,
          bytes[i], model[i]);
  check(free_blocks() - before == blocks_freed, "punch(fd, %d, %d) freed %d blocks, not %d", offset,
        length, free_blocks() - before, blocks_freed);
}

static void
test_holes(void)
{
  make_file("/", 24);
  punch_and_compare(block_size, 2 * block_size, 2);
  punch_and_compare(4 * block_size + 10, 20, 0);
  punch_and_compare(10 * block_size - 1, 5 * block_size + 2, 5);  // into the first table
  punch_and_compare(block_size + 5, 2 * block_size, 0);           // partly a hole already
  punch_and_compare(22 * block_size, 9 * block_size, 2);          // past the end
}

static void
test_arguments(void)
{
  int ends[2];
  make_file("/", 4);
  pipe(ends);
  check(punch(99, 0, 1) == -1, "punch took a descriptor that is not open");
  check(punch(ends[1], 0, 1) == -1, "punch took a pipe");
  check(punch(open("/console", O_RDWR), 0, 1) == -1, "punch took a device");
  check(punch(open("punched", O_RDONLY), 0, 1) == -1, "punch took a file open only for reading");
  check(punch(fd, -1, 5) == -1 && punch(fd, 5, -1) == -1, "punch took a negative number");
  punch_and_compare(100, 0, 0);
  punch_and_compare(INT32_MAX, INT32_MAX, 0);
  punch_and_compare(3 * block_size, INT32_MAX, 1);
}

static void
test_steps(void)
{
  make_file("/mnt", 300);
  int last = size / block_size - 1;
  watch(fd, WATCH_STATE);
  punch_and_compare(5 * block_size + 7, 60 * block_size, 59);
  punch_and_compare((last - 4) * block_size, 4 * block_size, 4);
  watch(-1, 0);
}

// One block under each of many tables, so that the hole changes every one of them.
static void
test_large(void)
{
  enum { TABLES = 60 };
  make_file("/mnt", 1);
  int stride = block_size / 4 * block_size;
  for(int i = 1; i <= TABLES; i++) {
    lseek(fd, i * stride, SEEK_SET);
    check(write(fd, model, block_size) == block_size, "cannot write the file");
  }
  int before = free_blocks();
  watch(fd, WATCH_SIZE);
  check(punch(fd, block_size, INT32_MAX) == 0, "punch failed");
  watch(-1, 0);
  check(free_blocks() - before == TABLES, "punch freed %d blocks, not %d", free_blocks() - before,
        TABLES);
}

static void
test_power(void)
{
  make_file("/mnt", 100);
  watch(fd, WATCH_CUT);
  punch(fd, 0, size);
  check(false, "punch freed no block");
}

int
main(UNUSED int argc, char *argv[])
{
  return run_case(argv, (struct test_case[]){ { "holes", test_holes },
                                              { "arguments", test_arguments },
                                              { "steps", test_steps },
                                              { "large", test_large },
                                              { "power", test_power },
                                              { 0 } });
}
