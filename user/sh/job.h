// job.h: the shell's children. A job is the processes of one pipeline.
//
// An interactive shell makes each job a process group, and hands it the console while it waits,
// so that Ctrl-C reaches the job and nothing else. Background jobs always get a group.
#pragma once

#include <signal.h>
#include <stdbool.h>

extern bool interactive;
extern volatile sig_atomic_t interrupted;  // Ctrl-C was pressed: drop the rest of the line

struct job {
  bool background;
  int group;
  int last;         // the pid of its last process
  bool incomplete;  // a fork failed
};

void become_interactive(void);

// Add a process to the job. Returns as fork does, and has complained if that is -1.
int job_fork(struct job *job);

void job_give_console(struct job *job);

// Do that, wait for all of its processes, and return the last one's status, as $? shows it.
int job_wait(struct job *job);

// Wait for one background process, or with -1 for all of them.
int wait_for_background(int pid);

// Reap those that have ended, without waiting.
void reap_background(void);
