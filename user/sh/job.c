// job.c: starting the shell's children, waiting for them, and sharing the console with them.
#include "user/sh/job.h"

#include "lib/abi/syscall.h"
#include "user/lib/utility.h"

enum { BY_SIGNAL = 128, NOT_A_CHILD = 127 };

bool interactive;
volatile sig_atomic_t interrupted;

// What is known of each child. The kernel never has two pids that are equal modulo NPROC.
static struct child {
  int pid;
  uint8_t status;
  bool running, in_foreground;
} children[NPROC];

static int foreground_running;
static volatile sig_atomic_t quits;  // times that Ctrl-\ was pressed during this job

// Ctrl-\ comes to the shell, whatever the job has done with its signals and its group.
static void
kill_foreground(int number UNUSED)
{
  int saved = errno;
  for(struct child *c = children; c < children + NPROC; c++) {
    if(c->running && c->in_foreground) {
      kill(-c->pid, SIGKILL);
      kill(c->pid, SIGKILL);
    }
  }
  interrupted = true;
  quits++;
  errno = saved;
}

static void
note_interrupt(int number UNUSED)
{
  interrupted = true;
}

void
become_interactive(void)
{
  interactive = true;
  signal(SIGINT, note_interrupt);
  signal(SIGQUIT, kill_foreground);
}

static void
become_child(struct job *job)
{
  if(interactive || job->background)
    setpgid(0, job->group);
  if(interactive) {
    signal(SIGINT, SIG_DFL);
    signal(SIGQUIT, SIG_DFL);
    if(interrupted)  // it came while the shell's handlers were still set
      raise(SIGINT);
  }
  interactive = false;
  foreground_running = 0;
}

int
job_fork(struct job *job)
{
  reap_background();
  int pid = fork();
  if(pid < 0) {
    warn("cannot fork");
    if(interactive)
      warnx("'exec kill -KILL -JOB' and 'exec poweroff' need no new process");
    job->incomplete = true;
  } else if(pid == 0) {
    become_child(job);
  } else {
    job->group = job->group ? job->group : pid;
    job->last = pid;
    children[pid % NPROC] = (struct child){ pid, 0, true, !job->background };
    foreground_running += !job->background;
    if(interactive || job->background)
      setpgid(pid, job->group);  // the child does so too, as either may run first
  }
  return pid;
}

// Returns as waitpid does.
static int
reap(int which, int options)
{
  int status, pid = waitpid(which, &status, options);
  if(pid <= 0)
    return pid;
  struct child *c = &children[pid % NPROC];
  if(c->pid != pid)  // the program that became this shell had children
    return pid;
  int number = WTERMSIG(status);
  c->status = number ? BY_SIGNAL + number : WEXITSTATUS(status);
  c->running = false;
  foreground_running -= c->in_foreground;
  if(c->in_foreground && number == SIGINT && interactive)
    interrupted = true;
  else if(c->in_foreground && number && number != SIGINT && number != SIGPIPE)
    warnx("process %d was killed by signal %d (%s)", pid, number,
          signal_name(number) ? signal_name(number) : "no name");
  return pid;
}

void
job_give_console(struct job *job)
{
  if(interactive && job->group) {
    setforeground(job->group);
    if(interrupted)  // Ctrl-C came too early to reach the job
      kill(-job->group, SIGINT);
  }
}

// Some waits in the kernel outlast even SIGKILL.
static void
leave_job_behind(void)
{
  for(struct child *c = children; c < children + NPROC; c++) {
    if(c->running && c->in_foreground)
      warnx("process %d cannot die yet, and is left in the background", c->pid);
    c->in_foreground = false;
  }
  foreground_running = 0;
}

int
job_wait(struct job *job)
{
  quits = 0;
  job_give_console(job);
  while(foreground_running > 0 && quits < 2 && (reap(-1, 0) > 0 || errno == EINTR))
    ;
  if(quits >= 2)
    leave_job_behind();
  if(interactive)
    setforeground(getpgid(0));
  return job->incomplete ? EXIT_FAILURE : children[job->last % NPROC].status;
}

int
wait_for_background(int pid)
{
  while(!interrupted && (reap(pid, 0) > 0 || errno == EINTR))
    ;
  struct child *c = &children[(unsigned)pid % NPROC];
  if(interrupted)
    return BY_SIGNAL + SIGINT;
  return pid == -1 ? 0 : c->pid == pid && !c->running ? c->status : NOT_A_CHILD;
}

void
reap_background(void)
{
  while(reap(-1, WNOHANG) > 0)
    ;
}
