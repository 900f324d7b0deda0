// pipeends.h: which processes hold a pipe open. For use inside stop_world().
#pragma once

#include "kernel/fs/pipe.h"
#include "kernel/proc/proc.h"

enum pipe_end { READ_END, WRITE_END };

// The pipe that p sleeps on, or NULL.
const struct pipe *pipe_awaited(const struct proc *p);

// The end whose holders could end that sleep.
enum pipe_end end_awaited(const struct proc *p);

// Does p sleep on a pipe although it could go on?
bool missed_pipe_wakeup(const struct proc *p);

// The lowest descriptor by which p holds this end, or -1.
int pipe_descriptor(const struct proc *p, const struct pipe *pipe, enum pipe_end end);

// A section of the open report: how full the pipe is, and who holds each end.
void report_pipe(const struct pipe *pipe);
