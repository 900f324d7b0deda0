// calls.c: setname and children. ptable_lock guards the family tree, and here the names too.
#include "calls.h"
#include "kernel/scenario.h"

SYSCALL(SYS_triple, triple)
{
  int n;
  return argint(0, &n) < 0 ? -1 : 3 * n;
}

SYSCALL(SYS_setname, setname)
{
  char name[PROC_NAME_SIZE];
  if(argstr(0, name, sizeof(name)) < 0)
    return -1;
  acquire(&ptable_lock);
  safestrcpy(myproc()->name, name, sizeof(name));
  release(&ptable_lock);
  return 0;
}

SYSCALL(SYS_children, children)
{
  uaddr_t list;
  int room, count = 0, error = 0;
  if(argaddr(0, &list) < 0 || argint(1, &room) < 0 || room < 0)
    return -1;

  acquire(&ptable_lock);
  for_each_proc(p) {
    if(p->parent != myproc())
      continue;
    struct child child = { .pid = p->pid, .exited = p->state == ZOMBIE };  // and zeros in name
    safestrcpy(child.name, p->name, sizeof(child.name));
    if(count < room && !error)
      error = copyout(list + count * sizeof(child), &child, sizeof(child));
    count++;
  }
  release(&ptable_lock);
  return error ? -1 : count;
}
