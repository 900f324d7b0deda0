// pagetest: the tests of the lab "pagetables". The grader uses its own copy.
#include "check.h"
#include "kernel/arch/mmu.h"
#include "pages.h"

enum { READ_WRITE = PROT_READ | PROT_WRITE, LINE = sizeof("00001000 -> 00345000 uw-\n") - 1 };

pte_t entry_of(const void *va);

static char *
new_pages(int count)
{
  sbrk(-(uintptr_t)sbrk(0) % PGSIZE);
  return sbrk(count * PGSIZE);
}

static void
leave_quietly(UNUSED int signal)
{
  _exit(7);
}

// The access is made by a child, so that a fault ends only that.
static bool
faults(volatile char *at, bool write)
{
  int pid = fork();
  if(pid == 0) {
    signal(SIGSEGV, leave_quietly);
    if(write)
      *at = 1;
    _exit(*at & 0);
  }
  return status_of(pid) != 0;
}

static void
check_line(const char *text, const char *va)
{
  char line[LINE + 1];
  pte_t pte = entry_of(va);
  snprintf(line, sizeof(line), "%08x -> %08x %c%c%c\n", (uint32_t)va, PTE_ADDR(pte),
           pte & PTE_U ? 'u' : '-', pte & PTE_W ? 'w' : '-', pte & PTE_COW ? 'c' : '-');
  check(strstr(text, line), "vmprint's text lacks this line:\n%sIt starts:\n%.200s", line, text);
}

static void
test_print(void)
{
  static char text[48 * 1024], small[41];
  char *heap = new_pages(NPTENTRIES + 1), *far = heap + PDSIZE;  // under two directory entries
  faults(heap, false);  // the fork leaves the pages copy-on-write
  *far = 1;
  memset(text, 0, sizeof(text));
  int length = vmprint(text, sizeof(text));
  check(length > 0 && length == (int)strlen(text), "vmprint returned %d, and stored %u bytes",
        length, strlen(text));
  check_line(text, (char *)PGROUNDDOWN(test_print));
  check_line(text, heap);
  check_line(text, far);
  for(char *line = text; line < text + length; line += LINE) {
    char *va = (char *)strtol(line, NULL, 16);
    check(va <= far && entry_of(va) & PTE_P, "this is not a present user page: %.*s", LINE, line);
    check(line == text || strncmp(line - LINE, line, 8) < 0, "the lines are out of order");
  }
  small[40] = '!';
  check(vmprint(small, 40) >= length, "with a small buffer, the result must be the whole length");
  check(strlen(small) == 39 && small[40] == '!', "a small buffer must be filled, and no more");
}

// Between the call and the write there is no fork or task switch to clear the TLB by chance.
static void
write_at_once(volatile char *page)
{
  signal(SIGSEGV, leave_quietly);
  *page = 1;
  mprotect((char *)page, PGSIZE, PROT_READ);
  *page = 2;
  _exit(0);
}

static void
test_protect(void)
{
  char *page = new_pages(4), *second = page + PGSIZE, *fourth = page + 3 * PGSIZE;
  *second = 42;
  check(mprotect(second, PGSIZE + 1, PROT_READ) == 0, "mprotect of two good pages failed");
  check(!faults(second, false) && *second == 42, "a read-only page cannot be read");
  check(faults(second, true), "a read-only page can be written");
  check(faults(fourth - 1, true), "the length was not rounded up to whole pages");
  check(!faults(page, true) && !faults(fourth, true), "a page outside the range was changed");
  check(mprotect(second, PGSIZE, PROT_NONE) == 0 && faults(second, false), "PROT_NONE can be read");
  check(mprotect(second, PGSIZE, READ_WRITE) == 0 && !faults(second, true) && *second == 42,
        "the page did not come back as it was");

  for(int tries = 0; tries < 3; tries++) {
    int pid = fork();
    if(pid == 0)
      write_at_once(page);
    check(status_of(pid) != 0, "a write just after mprotect went through: is the TLB stale?");
  }
}

static void
test_fork(void)
{
  volatile char *page = new_pages(1);
  *page = 1;
  int pid = fork();
  if(pid == 0) {
    mprotect((char *)page, PGSIZE, PROT_READ);
    check(faults(page, true), "a copy-on-write page can be written after PROT_READ");
    mprotect((char *)page, PGSIZE, READ_WRITE);
    *page = 2;
    exit(0);
  }
  check(status_of(pid) == 0, "the child failed");
  check(*page == 1, "the child wrote to its parent's page");

  // A part of the stack that has no memory yet.
  char *lazy = (char *)PGROUNDDOWN(&pid) - 16 * PGSIZE;
  check(mprotect(lazy, PGSIZE, PROT_READ) == 0 && faults(lazy, true),
        "a lazy page is not protected");
  check(mprotect(lazy, PGSIZE, READ_WRITE) == 0 && getcwd(lazy, 8) && *lazy == '/',
        "a lazy page cannot be written after PROT_READ | PROT_WRITE");
}

static void
test_arguments(void)
{
  char *page = new_pages(2);
  const struct {
    const char *what;
    void *start;
    unsigned length;
    int protection;
  } calls[] = {
    { "a start that is not a page's", page + 1, PGSIZE, PROT_READ },
    { "PROT_WRITE alone", page, PGSIZE, PROT_WRITE },
    { "an unknown protection", page, PGSIZE, 5 },
    { "page 0, which is not mapped", NULL, PGSIZE, READ_WRITE },
    { "a range that runs past the break", page, 3 * PGSIZE, PROT_READ },
    { "an address with no page table", (void *)0x40000000, PGSIZE, PROT_READ },
    { "the kernel's memory", (void *)0x80100000, PGSIZE, READ_WRITE },
    { "a length that wraps around", page, -PGSIZE, PROT_READ },
  };
  for(size_t i = 0; i < NELEM(calls); i++)
    check(mprotect(calls[i].start, calls[i].length, calls[i].protection) == -1,
          "mprotect did not give -1 for %s", calls[i].what);
  check(!faults(page, true), "a call that failed changed a page");

  check(mprotect(page, 0, PROT_NONE) == 0 && !faults(page, true), "a length of 0 must do nothing");
  mprotect(page, PGSIZE, PROT_READ);
  check(vmprint(page, PGSIZE) == -1, "vmprint did not give -1 for a read-only buffer");
  check(vmprint((char *)0x80100000, 64) == -1, "vmprint did not give -1 for the kernel's memory");
}

int
main(UNUSED int argc, char *argv[])
{
  return run_case(argv, (struct test_case[]){ { "print", test_print },
                                              { "protect", test_protect },
                                              { "fork", test_fork },
                                              { "arguments", test_arguments },
                                              { 0 } });
}
