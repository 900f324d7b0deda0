// proc.h: tasks. A task is a user process or a kernel thread.
#pragma once

#include "kernel/arch/cpu.h"
#include "kernel/arch/swtch.h"
#include "kernel/arch/trap.h"
#include "kernel/arch/x86.h"
#include "kernel/param.h"
#include "kernel/sync/sleep.h"
#include "lib/abi/process.h"
#include "lib/abi/signal.h"
#include "lib/format.h"
#include "lib/list.h"

enum procstate { UNUSED_SLOT, EMBRYO, RUNNABLE, RUNNING, SLEEPING, ZOMBIE };

struct proc {
  // sched_lock guards these. To or from UNUSED_SLOT and to ZOMBIE, state needs ptable_lock too.
  enum procstate state;
  struct list queue_link;  // in the run queue, or among the sleepers
  const void *chan;        // what it sleeps on
  enum wait_kind wait_kind;
  bool abandoned;           // see wakeup_to_die()
  struct context *context;  // swtch() here to run it

  // ptable_lock guards these.
  int pid;
  int group;  // the job that it belongs to, for Ctrl-C
  struct proc *parent;
  struct list children, zombies;  // both through sibling_link
  struct list sibling_link;
  int exit_status;  // as waitpid gives it
  bool killed;      // it will die before it next runs in user mode
  sigset_t pending, blocked;
  struct sigaction actions[NSIG];

  // Only the task itself changes these.
  char name[PROC_NAME_SIZE];
  char *kstack;    // the lowest address of its kernel stack
  uint32_t ticks;  // timer interrupts that found it running
  bool told_killed;
  void (*function)(void *);  // what it runs first, in the kernel
  void *argument;
  struct holds holds;  // the locks that it holds, other than spinlocks

  // And these, which only a process has.
  struct trapframe *tf;  // its user registers, at the top of kstack
  pde_t *pgdir;
  uint32_t sz;          // the break: the end of its memory
  uint32_t heap_start;  // the first break
  struct fpu fpu;
  uint32_t fault_address;
  int last_error;
  sigset_t blocked_before_suspend;
  bool suspended;
  struct file *ofile[NOFILE];
  struct inode *cwd;
  struct file *program;  // the executable, kept open for its debug data
};

// Guards who exists, who is whose child, and signals. Taken before sched_lock.
extern struct spinlock ptable_lock;
extern struct proc ptable[NPROC];
extern int ntasks;  // slots in use

#define for_each_proc(p)                                                                           \
  for(struct proc *p = ptable; p < ptable + NPROC; p++)                                            \
    if(p->state != UNUSED_SLOT)

// The running task, or NULL in the scheduler.
#define myproc() THIS_CPU(proc)

void proc_init(void);

// A new task in state EMBRYO, with a stack and a context; a process also has room for its trap
// frame. NULL if the table or memory is full.
struct proc *allocproc(const char *name, bool is_process);

// Free an EMBRYO, or a ZOMBIE that nobody else will free. The caller holds ptable_lock.
void freeproc(struct proc *p);

// Become a ZOMBIE and never run again. The caller holds ptable_lock, which this releases.
NORETURN void become_zombie(void);

// The caller holds ptable_lock.
struct proc *findproc(int pid);

// Describe the task in one slot of ptable. False if there is none.
bool proc_describe(int slot, struct procinfo *info);

// List the tasks, with what each waits for. This has to work when something is stuck, so it takes
// neither lock, and a line may be a moment out of date. procdump() lists them on the console.
void print_tasks(struct sink *out);
void procdump(void);
