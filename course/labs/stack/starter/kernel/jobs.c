// jobs.c: a printer's queue, with three bugs. stack.h says what each function should do.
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

  if(++newest > HISTORY)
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
  while((*link)->id != id)
    link = &(*link)->next;
  struct job *job = *link;
  *link = job->next;
  kfree(job);
  return true;
}

void
job_cancel_all(void)
{
  for(struct job *job = jobs; job; job = job->next)
    kfree(job);
  jobs = NULL;
}
