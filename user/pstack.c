// pstack: show where processes and kernel threads are, in the kernel and in their own code.
#include "user/lib/utility.h"

static char text[1 << 16];

static void
print_heading(int pid)
{
  struct sysinfo system;
  sysinfo(&system);
  struct procinfo *list = must_realloc(NULL, system.max_tasks * sizeof(*list));
  int count = proclist(list, system.max_tasks);
  for(struct procinfo *p = list; p < list + count; p++)
    if(p->pid == pid)
      printf("task %d \"%s\" (%s)\n", pid, p->name, p->state);
  free(list);
}

int
main(int argc UNUSED, char *argv[])
{
  int status = EXIT_SUCCESS;
  for(char **word = read_flags(argv, "", 1, "PID..."); *word; word++) {
    int pid;
    if(!parse_int(*word, &pid))
      errx(EXIT_USAGE, "'%s' is not a process's number; ps lists them", *word);
    int length = syscall(SYS_task_stack_text, pid, text, sizeof(text));
    if(length < 0) {
      warn("%d", pid);
      status = EXIT_FAILURE;
      continue;
    }
    print_heading(pid);
    printf("%s%s", text, length < (int)sizeof(text) ? "" : "\n  (trace cut: it is too long)\n");
  }
  return status;
}
