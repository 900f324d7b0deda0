// jobs.c: a printer's queue. stack.h says what each function should do.
#include "stack.h"

struct job {
  struct job *next;
  int id;
};

static struct job *jobs;
static int history[HISTORY], newest;

static void
remember(int slot, int id)
{
  assert(slot < HISTORY);
  history[slot] = id;
}

void
job_add(int id)
{
  struct job *job = kalloc();
  assert(job);
  *job = (struct job){ jobs, id };
  jobs = job;

  if(++newest == HISTORY)
    newest = 0;
  remember(newest, id);
}

int
job_recent(int age)
{
  return history[(newest + HISTORY - age) % HISTORY];
}

bool
job_cancel(int id)
{
  struct job **link = &jobs;
  while(*link && (*link)->id != id)
    link = &(*link)->next;
  struct job *job = *link;
  if(!job)
    return false;
  *link = job->next;
  kfree(job);
  return true;
}

void
job_cancel_all(void)
{
  while(jobs)
    job_cancel(jobs->id);
}
