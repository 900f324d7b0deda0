// pipe.c: a ring of bytes between processes. Each pipe's own lock guards it.
#include "kernel/fs/pipe.h"

#include "kernel/mm/kalloc.h"
#include "kernel/mm/kmalloc.h"
#include "kernel/proc/signal.h"
#include "lib/abi/errno.h"

// xv6 lets a write to a pipe with no reader succeed until its smaller ring is full. So do we.
#define XV6_PIPESIZE 512

struct pipe *
pipealloc(void)
{
  struct pipe *pipe = kmalloc(sizeof(*pipe));
  if(!pipe)
    return NULL;
  if(!(pipe->data = kalloc())) {
    kmfree(pipe);
    return NULL;
  }
  initlock(&pipe->lock, "pipe");
  pipe->readopen = pipe->writeopen = true;
  return pipe;
}

// False if a signal has come.
static bool
wait_for_other_end(struct pipe *pipe, enum wait_kind kind)
{
  pipe->sleepers++;
  bool undisturbed = sleep_for(kind, pipe, &pipe->lock);
  pipe->sleepers--;
  return undisturbed;
}

static void
wake_other_end(struct pipe *pipe)
{
  if(pipe->sleepers > 0)
    wakeup(pipe);
}

void
pipeclose(struct pipe *pipe, bool write_end)
{
  acquire(&pipe->lock);
  if(write_end)
    pipe->writeopen = false;
  else
    pipe->readopen = false;
  bool unused = !pipe->readopen && !pipe->writeopen;
  wake_other_end(pipe);
  release(&pipe->lock);
  if(unused) {
    kfree(pipe->data);
    kmfree(pipe);
  }
}

// Move n bytes, or fewer if the ring wraps, at the position *count. Returns how many.
static int
move(struct pipe *pipe, uint32_t *count, uaddr_t address, uint32_t n)
{
  uint32_t at = *count % PIPESIZE;
  n = MIN(n, PIPESIZE - at);
  int error = count == &pipe->nread ? copyout(address, pipe->data + at, n)
                                    : copyin(pipe->data + at, address, n);
  if(error)
    return error;
  *count += n;
  return (int)n;
}

int
piperead(struct pipe *pipe, uaddr_t dst, int n)
{
  int done = 0, result = 0;
  acquire(&pipe->lock);
  while(n > 0 && pipe->nread == pipe->nwrite && pipe->writeopen && result == 0)
    result = wait_for_other_end(pipe, WAIT_PIPE_READ) ? 0 : -EINTR;
  while(result >= 0 && done < n && pipe->nread != pipe->nwrite) {
    result =
        move(pipe, &pipe->nread, dst + done, MIN((uint32_t)(n - done), pipe->nwrite - pipe->nread));
    done += MAX(result, 0);
  }
  if(done > 0)
    wake_other_end(pipe);
  release(&pipe->lock);
  return done > 0 ? done : result;
}

// An xv6 program expects only -1, so SIGPIPE goes just to a process that has asked for it.
static void
offer_sigpipe(void)
{
  struct proc *p = myproc();
  acquire(&ptable_lock);
  if(p->actions[SIGPIPE].sa_handler != SIG_DFL)
    signal_post(p, SIGPIPE);
  release(&ptable_lock);
}

int
pipewrite(struct pipe *pipe, uaddr_t src, int n)
{
  int done = 0, result = 0;
  acquire(&pipe->lock);
  while(result >= 0 && done < n) {
    uint32_t held = pipe->nwrite - pipe->nread, left = n - done;
    if(!pipe->readopen && held + left > XV6_PIPESIZE) {
      result = -EPIPE;
    } else if(held == PIPESIZE) {
      result = wait_for_other_end(pipe, WAIT_PIPE_WRITE) ? 0 : -EINTR;
    } else {
      result = move(pipe, &pipe->nwrite, src + done, MIN(left, PIPESIZE - held));
      done += MAX(result, 0);
      wake_other_end(pipe);
    }
  }
  release(&pipe->lock);
  if(result == -EPIPE)
    offer_sigpipe();
  return result < 0 ? result : n;
}
