// The C library.
#include "posix.h"

static uint32_t
random_below(uint32_t limit)
{
  static uint32_t state = 1;
  state = state * 69069 + 1;
  return (state >> 8) % limit;
}

static void
heap_blocks_never_overlap(void)
{
  static struct {
    uint8_t *bytes;
    size_t size;
  } slots[200];
  char *start = sbrk(0);
  for(int round = 0; round < 5000; round++) {
    int i = random_below(NELEM(slots));
    size_t size = random_below(1 << random_below(14));
    if(random_below(2)) {
      slots[i].bytes = realloc(slots[i].bytes, size);
      slots[i].size = MIN(slots[i].size, size);
    }
    for(size_t at = 0; at < slots[i].size; at++)
      equal(slots[i].bytes[at], i);
    free(slots[i].bytes);
    if(round % 500 == 0)
      memset(sbrk(13), 0xff, 13);
    slots[i].bytes = memset(malloc(size), i, size);
    slots[i].size = size;
    equal((uintptr_t)slots[i].bytes % 8, 0);
  }
  check((char *)sbrk(0) - start < 1 << 20);  // 5 MB went through it
}

static void
heap_refuses_the_impossible(void)
{
  check(!malloc(SIZE_MAX) && !malloc(1 << 30) && !calloc(1 << 16, 1 << 16) && errno == ENOMEM);
  void *block = malloc(1);
  free(block);
  equal(outcome(spawn(free(block))), SIGILL);
}

static void
streams_carry_lines_of_any_length(void)
{
  FILE *f = fopen("/tmp/lines", "w");
  for(int length = 0; length < 9000; length += 1 + length / 16)
    equal(fprintf(f, "%*s\n", length, ""), length + 1);
  equal(fclose(f), 0);
  equal(outcome(spawn(fputs("unended", fopen("/tmp/lines", "a")); exit(0))), 0);

  f = fopen("/tmp/lines", "r");
  char *line = NULL, small[5];
  size_t size = 0;
  for(int length = 0; length < 9000; length += 1 + length / 16) {
    equal(getline(&line, &size, f), length + 1);
    free(line);
    line = NULL;
  }
  check(strcmp(fgets(small, sizeof(small), f), "unen") == 0 && getline(&line, &size, f) == 3);
  check(fgetc(f) == EOF && feof(f) && !ferror(f) && !fopen("/missing", "r") && errno == ENOENT);
}

static void
numbers_are_read(void)
{
  char *end;
  check(strtol(" -0x1fg", &end, 0) == -31 && *end == 'g' && strtol("017", NULL, 0) == 15);
  check(strtol("0x", &end, 16) == 0 && *end == 'x' && strtol("+", &end, 10) == 0 && *end == '+');
  errno = 0;
  check(atoi("-2147483648") == INT32_MIN && errno == 0);
  check(atoi("99999999999999999999999") == INT32_MAX && errno == ERANGE);
}

static int
by_value(const void *a, const void *b)
{
  return *(const int *)a - *(const int *)b;
}

static void
qsort_sorts(void)
{
  int values[101];
  for(int count = 0; count <= 101; count++) {
    for(int i = 0; i < count; i++)
      values[i] = i * 103 % count;
    qsort(values, count, sizeof(*values), by_value);
    for(int i = 0; i < count; i++)
      equal(values[i], i);
  }
}

const struct test_case library_cases[] = {
  CASE(heap_blocks_never_overlap),
  CASE(heap_refuses_the_impossible),
  CASE(streams_carry_lines_of_any_length),
  CASE(numbers_are_read),
  CASE(qsort_sorts),
  { 0 },
};
