// calltest: the tests of the lab "syscall". The grader uses its own copy.
#include "calls.h"
#include "check.h"

#define setname(name) syscall(SYS_setname, name)
#define children(list, room) syscall(SYS_children, list, room)

int ptable_acquisitions(void);

static void *const bad_pointers[] = { NULL, (void *)0x70000000, (void *)0x80100000, (void *)-8 };

static const char *
my_name(void)
{
  static struct procinfo all[16];
  int count = proclist(all, NELEM(all));
  for(int i = 0; i < count; i++)
    if(all[i].pid == getpid())
      return all[i].name;
  return "";
}

// A child that lives until it is killed.
static int
start_child(void)
{
  int pid = fork();
  while(pid == 0)
    sleep(100);
  return pid;
}

static void
test_setname(void)
{
  char name[PROC_NAME_SIZE + 1] = { 0 };
  memset(name, 'x', PROC_NAME_SIZE - 1);
  check(setname(name) == 0, "setname refused a name of %d letters", PROC_NAME_SIZE - 1);
  check(setname("ariadne") == 0, "setname(\"ariadne\") did not return 0");
  check(strcmp(my_name(), "ariadne") == 0, "the name is \"%s\", not \"ariadne\"", my_name());
  name[PROC_NAME_SIZE - 1] = 'x';
  check(setname(name) == -1, "setname took a name that is too long");
  for(size_t i = 0; i < NELEM(bad_pointers); i++)
    check(setname(bad_pointers[i]) == -1, "setname(%p) did not return -1", bad_pointers[i]);
  check(strcmp(my_name(), "ariadne") == 0, "a call that failed changed the name");
}

static void
test_children(void)
{
  static struct child list[3];
  int count = children(list, 3);
  check(count == 0, "with no children, the result is %d", count);

  int alive = start_child(), dead = start_child();
  check((count = children(list, 1)) == 2, "with 2 children and room for 1, the result is %d",
        count);
  check(list[1].pid == 0, "with room for 1, a second was stored");
  kill(dead, SIGKILL);
  for(int tries = 0; tries < 1000 && !list[0].exited && !list[1].exited; tries++) {
    sleep_ticks(1);
    check(children(list, 3) == 2, "a child that has not been waited for must still be listed");
  }
  check((list[0].pid == alive && list[1].pid == dead) ||
            (list[0].pid == dead && list[1].pid == alive),
        "the list has %d and %d, not %d and %d", list[0].pid, list[1].pid, alive, dead);
  for(int i = 0; i < 2; i++) {
    check(list[i].exited == (list[i].pid == dead), "list[%d].exited is %d", i, list[i].exited);
    check(strcmp(list[i].name, "calltest") == 0, "list[%d].name is \"%.32s\"", i, list[i].name);
  }
  status_of(dead);
  check(children(list, 3) == 1 && list[0].pid == alive, "a child that was waited for is listed");
}

static void
test_pointers(void)
{
  start_child();
  start_child();
  struct child list[2];
  check(children(list, -1) == -1, "a negative room did not give -1");
  check(children(NULL, 0) == 2, "with no room, the pointer must not matter");
  for(size_t i = 0; i < NELEM(bad_pointers); i++)
    check(children(bad_pointers[i], 2) == -1, "children(%p, 2) did not give -1", bad_pointers[i]);
  check(children(test_pointers, 2) == -1, "a pointer to read-only code did not give -1");
  struct child *last = sbrk(sizeof(*last));
  check(children(last, 2) == -1, "a list that runs off the end of memory did not give -1");

  check(children(list, 2) == 2, "a good call failed after the bad ones");
  for(size_t i = strlen(list[0].name); i < PROC_NAME_SIZE; i++)
    check(list[0].name[i] == 0, "name[%u] is not 0: bytes of the kernel's stack have leaked", i);
}

static void
test_locking(void)
{
  struct child list[1];
  start_child();
  int before = ptable_acquisitions();
  children(list, 1);
  int times = ptable_acquisitions() - before;
  check(times > 0, "children() looked at the processes without ptable_lock");
  check(times == 1, "children() took ptable_lock %d times, so its list is of no one moment", times);
}

int
main(UNUSED int argc, char *argv[])
{
  return run_case(argv, (struct test_case[]){ { "setname", test_setname },
                                              { "children", test_children },
                                              { "pointers", test_pointers },
                                              { "locking", test_locking },
                                              { 0 } });
}
