// The address space and the break.
#include "conform.h"
#include "memlayout.h"

#define HUNDRED_MIB 0x6400000

static char untouched[10000];

static int
peek(uint address)
{
  int byte;
  __asm__ volatile("movzbl (%1), %0" : "=r"(byte) : "r"(address) : "memory");
  return byte;
}

static void
bss_is_zero(void)
{
  for(uint i = 0; i < sizeof(untouched); i++)
    equal(peek((uint)&untouched[i]), 0);
}

static void
layout_is_image_guard_stack(void)
{
  uint guard = (uint)sbrk(0) - (xv6_layout() ? 1 : 64) * PAGE - PAGE;
  check((uint)untouched < guard && guard - (uint)untouched < 16 * PAGE);
  peek(guard - 1);
  peek(guard + PAGE);
  equal(outcome(spawn(peek(guard + PAGE - 1))), SIGSEGV);
  equal(open((char *)guard, O_RDONLY), -1);
}

static void
page_zero_depends_on_the_link(void)
{
  int fds[2];
  pipe(fds);
  equal(write(fds[1], 0, 4), xv6_layout() ? 4 : -1);
  equal(outcome(spawn(peek(0))), xv6_layout() ? 0 : SIGSEGV);
  equal(outcome(spawn(*(volatile char *)bss_is_zero = 0)), xv6_layout() ? 0 : SIGSEGV);
  if(xv6_layout())
    equal(read(fds[0], 0, 4), 4);  // the same bytes, back over the start of main
}

static void
buffers_end_at_the_break(void)
{
  char *end = sbrk(100) + 100;
  int fd = open("init", O_RDONLY);
  equal(read(fd, end - 4, 4), 4);
  check(read(fd, end - 4, 5) == -1 && read(fd, end, 0) == -1 && read(fd, end - 1, 0) == 0);
  check(read(fd, end - 1, -1) == -1 && write(1, big, -1) == -1);
  strcpy(end - 4, "cat");
  check(exists(end - 4));
  memmove(end - 3, "cat", 3);  // its NUL is now at the break
  check(!exists(end - 3));
}

static void
break_moves_by_bytes(void)
{
  char *start = sbrk(0);
  for(int i = 0; i < 5000; i++) {
    equal(sbrk(1), start + i);
    equal(start[i], 0);
    start[i] = 7;
  }
  equal(outcome(spawn(equal(sbrk(1), start + 5000); equal(start[4999], 7))), 0);
  equal(sbrk(-10), start + 5000);
  equal(sbrk(10), start + 4990);
  equal(start[4999], 7);  // only whole pages are freed
}

static void
break_reaches_100_mib(void)
{
  char *start = sbrk(0), *end = (char *)HUNDRED_MIB;
  equal(sbrk(end - start), start);
  ((volatile char *)end)[-1] = 9;
  equal(sbrk(-PAGE), end);
  equal(sbrk(PAGE), end - PAGE);
  equal(peek(HUNDRED_MIB - 1), 0);
  equal(sbrk(start - end), end);
  equal(outcome(spawn(peek((uint)start))), SIGSEGV);
}

static void
break_has_bounds(void)
{
  char *start = sbrk(0);
  check(sbrk(KERNBASE - (uint)start) == (char *)-1 && sbrk(0x70000000) == (char *)-1);
  check(sbrk(INT32_MAX) == (char *)-1 && sbrk(INT32_MIN) == (char *)-1);
  equal(sbrk(0), start);
}

static void
kernel_is_unreadable(void)
{
  for(int i = 0; i < 40; i++)
    equal(outcome(spawn(peek(KERNBASE + 50000 * i))), SIGSEGV);
}

static void
greedy_children_leave_some(void)
{
  int fds[2], pids[10], refused = 0;
  pipe(fds);
  for(int i = 0; i < 10; i++) {
    char failed;
    pids[i] = spawn({
      failed = sbrk(HUNDRED_MIB - (uint)sbrk(0)) == (char *)-1;
      write(fds[1], &failed, 1);
      sleep(-1);
    });
    equal(read(fds[0], &failed, 1), 1);
    refused += failed;
  }
  check(refused > 0 && sbrk(PAGE) != (char *)-1);
  for(int i = 0; i < 10; i++)
    check(kill(pids[i]) == 0 && wait() == pids[i]);
}

static void
malloc_runs_dry_and_recovers(void)
{
  void **chain = 0;
  int blocks = 0;
  for(void **block; (block = malloc(10001)); blocks++) {
    *block = chain;
    chain = block;
  }
  check(blocks > 10000);
  for(void **next; chain; chain = next) {
    next = *chain;
    free(chain);
  }
  check(malloc(HUNDRED_MIB));
}

const struct test_case memory_cases[] = {
  CASE(bss_is_zero),
  CASE(layout_is_image_guard_stack),
  CASE(page_zero_depends_on_the_link),
  CASE(buffers_end_at_the_break),
  CASE(break_moves_by_bytes),
  CASE(break_reaches_100_mib),
  CASE(break_has_bounds),
  CASE(kernel_is_unreadable),
  CASE(greedy_children_leave_some),
  CASE(malloc_runs_dry_and_recovers),
  { 0 },
};
