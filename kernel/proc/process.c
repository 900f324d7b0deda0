// process.c: the life of a user process: fork, exit and wait. ptable_lock guards the family tree.
#include "kernel/proc/process.h"

#include "kernel/bootargs.h"
#include "kernel/fs/file.h"
#include "kernel/mm/kvm.h"
#include "kernel/mm/uvm.h"
#include "kernel/panic.h"
#include "kernel/proc/exec.h"
#include "kernel/proc/sched.h"
#include "kernel/proc/signal.h"
#include "kernel/sync/checks.h"
#include "lib/abi/errno.h"
#include "lib/string.h"

static struct proc *initproc;

// Mounting and exec may sleep, so the first process does them itself, on its way to user mode.
static void
become_init(void *unused UNUSED)
{
  fs_init();
  const char *path = bootarg("run") ? "/sbin/init" : "/init";  // a course may replace the second
  int error = exec_init(path);
  if(error)
    panic("cannot run %s (error %d)", path, -error);
}

void
userinit(void)
{
  initproc = allocproc("init", true);
  assert(initproc);
  initproc->function = become_init;
  fpu_save(&initproc->fpu);
  start_task(initproc);
}

int
fork(void)
{
  struct proc *parent = myproc();
  // allocproc decides, but a fork bomb should not copy its memory first.
  if(__atomic_load_n(&ntasks, __ATOMIC_RELAXED) == NPROC)
    return -EAGAIN;
  pde_t *pgdir = copyuvm(parent->pgdir, parent->sz);
  if(!pgdir)
    return -ENOMEM;
  struct proc *child = allocproc(parent->name, true);
  if(!child) {
    freevm(pgdir, parent->sz);
    return -EAGAIN;
  }
  child->pgdir = pgdir;
  child->sz = parent->sz;
  child->heap_start = parent->heap_start;
  *child->tf = *parent->tf;
  child->tf->eax = 0;
  fpu_save(&child->fpu);
  fpu_restore(&child->fpu);
  fs_inherit(child, parent);

  acquire(&ptable_lock);
  int pid = child->pid;
  child->parent = parent;
  list_append(&parent->children, &child->sibling_link);
  child->group = parent->group;
  child->blocked = parent->blocked;
  memcpy(child->actions, parent->actions, sizeof(child->actions));
  child->killed = parent->killed;  // or a child being born could outlive a kill of its group
  child->pending = parent->killed ? SIGBIT(SIGKILL) : 0;
  start_task(child);
  release(&ptable_lock);
  return pid;
}

int
growproc(int n)
{
  struct proc *p = myproc();
  int64_t wanted = (int64_t)p->sz + n;
  if(wanted < p->heap_start)
    return -EINVAL;
  if(wanted >= KERNBASE)
    return -ENOMEM;
  if(n < 0) {
    deallocuvm(p->pgdir, wanted, p->sz);
  } else if(allocuvm(p->pgdir, PGROUNDUP(p->sz), wanted, PTE_U | PTE_W) < 0) {
    deallocuvm(p->pgdir, p->sz, wanted);
    return -ENOMEM;
  }
  p->sz = wanted;
  return 0;
}

static void
give_to_init(struct list *from, struct list *to)
{
  list_for_each(child, from, struct proc, sibling_link) {
    list_remove(&child->sibling_link);
    list_append(to, &child->sibling_link);
    child->parent = initproc;
  }
}

void
notify_parent(struct proc *p)
{
  list_remove(&p->sibling_link);
  list_append(&p->parent->zombies, &p->sibling_link);
  wakeup(p->parent);
  signal_post(p->parent, SIGCHLD);
}

void
leave_to_init(struct proc *thread)
{
  thread->parent = initproc;
  list_append(&initproc->children, &thread->sibling_link);
}

void
exit(int status)
{
  struct proc *p = myproc();
  if(p == initproc)
    panic("init exited");
  check_nothing_held("exits");
  fs_release(p);
  replace_memory(NULL, 0);

  acquire(&ptable_lock);
  if(!list_empty(&p->zombies))
    wakeup(initproc);
  give_to_init(&p->children, &initproc->children);
  give_to_init(&p->zombies, &initproc->zombies);

  // A signal that came too late to be delivered still counts, or a shell could miss a Ctrl-C.
  int late = WTERMSIG(status) ? 0 : signal_fatal(p);
  p->exit_status = late ? late : status;
  notify_parent(p);
  become_zombie();
}

// The child to reap, or NULL. *exists says whether there is one to wait for.
static struct proc *
find_zombie(struct proc *parent, int pid, bool *exists)
{
  if(pid == -1) {
    *exists = !list_empty(&parent->children);
    return list_empty(&parent->zombies)
               ? NULL
               : container_of(parent->zombies.next, struct proc, sibling_link);
  }
  struct proc *child = findproc(pid);
  *exists = child && child->parent == parent;
  return *exists && child->state == ZOMBIE ? child : NULL;
}

int
waitpid(int pid, int *status, int options)
{
  struct proc *p = myproc();
  int result;
  acquire(&ptable_lock);
  for(bool interrupted = false;; interrupted = !sleep_for(WAIT_CHILD, p, &ptable_lock)) {
    bool exists;
    struct proc *child = find_zombie(p, pid, &exists);
    if(child) {
      result = child->pid;
      *status = child->exit_status;
      list_remove(&child->sibling_link);
      freeproc(child);
      break;
    }
    if(!exists || interrupted || options & WNOHANG) {
      result = !exists ? -ECHILD : interrupted ? -EINTR : 0;
      break;
    }
  }
  release(&ptable_lock);
  return result;
}

int
setpgid(int pid, int group)
{
  if(group < 0)
    return -EINVAL;
  acquire(&ptable_lock);
  struct proc *p = pid ? findproc(pid) : myproc();
  bool allowed = p && (p == myproc() || p->parent == myproc());
  if(allowed)
    p->group = group ? group : p->pid;
  release(&ptable_lock);
  return allowed ? 0 : -ESRCH;
}
