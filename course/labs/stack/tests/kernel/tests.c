// tests.c: the tests of the lab "stack". The grader uses its own copy.
#include "check.h"
#include "stack.h"

SCENARIO(jobs_history, "the last few jobs are remembered")
{
  for(int id = 1; id <= 3 * HISTORY; id++) {
    job_add(id);
    for(int age = 0; age < MIN(id, HISTORY); age++)
      check(job_recent(age) == id - age, "after job %d, job_recent(%d) is %d", id, age,
            job_recent(age));
  }
}

SCENARIO(jobs_cancel, "a job can be cancelled once")
{
  uint32_t free_pages = kalloc_free_pages();
  job_add(1);
  job_add(2);
  check(job_cancel(1), "job 1 was not found");
  check(!job_cancel(1), "job 1 was cancelled twice");
  check(job_cancel(2), "job 2 was not found");
  check(!job_cancel(2), "job 2 was cancelled twice");
  check(kalloc_free_pages() == free_pages, "the jobs' pages were not freed");
}

SCENARIO(jobs_clear, "cancelling all jobs frees their pages")
{
  uint32_t free_pages = kalloc_free_pages();
  for(int id = 1; id <= 3; id++)
    job_add(id);
  job_cancel_all();
  job_cancel_all();
  check(kalloc_free_pages() == free_pages, "the jobs' pages were not freed");
}

enum { DEPTH = 12 };

// Each call notes where it will return to, and the deepest asks walk_stack() the same.
static NOINLINE void
descend(int depth, uint32_t returns[])
{
  returns[depth] = (uint32_t)__builtin_return_address(0);
  if(depth > 0) {
    descend(depth - 1, returns);
    return;
  }
  uint32_t pcs[64] = { 0 };
  int count = walk_stack(__builtin_frame_address(0), pcs, 3);
  check(count == 3 && !pcs[3], "with room for 3, walk_stack gave %d, or stored more", count);
  count = walk_stack(__builtin_frame_address(0), pcs, NELEM(pcs));
  check(count >= DEPTH && count < DEPTH + 8, "%d calls deep, walk_stack gave %d", DEPTH, count);
  for(int i = 0; i < DEPTH; i++)
    check(pcs[i] == returns[i], "pcs[%d] is %#x, not %#x", i, pcs[i], returns[i]);
}

SCENARIO(walk_calls, "walk_stack finds each caller")
{
  uint32_t returns[DEPTH];
  descend(DEPTH - 1, returns);
}

SCENARIO(walk_smashed, "walk_stack stops at a smashed frame pointer")
{
  static struct frame elsewhere;
  struct frame chain[2] = { { &chain[1], 0x1111 }, { NULL, 0x2222 } };
  const struct {
    const char *what;
    const void *pointer;
  } smashes[] = {
    { "NULL", NULL },
    { "\"AAAA\"", (void *)0x41414141 },
    { "the top of memory", (void *)0xfffffffc },
    { "the stack's last word", myproc()->kstack + KSTACKSIZE - 4 },
    { "a global variable", &elsewhere },
    { "its own frame", &chain[1] },
    { "an earlier frame", &chain[0] },
  };
  for(size_t i = 0; i < NELEM(smashes); i++) {
    uint32_t pcs[8];
    chain[1].caller = smashes[i].pointer;
    int count = walk_stack(chain, pcs, NELEM(pcs));
    check(count == 2 && pcs[1] == 0x2222,
          "the second frame points to %s: walk_stack gave %d, not 2", smashes[i].what, count);
  }
}
