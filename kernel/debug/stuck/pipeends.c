// pipeends.c: a pipe does not know who holds it, so this searches the descriptors.
#include "kernel/debug/stuck/pipeends.h"

#include "kernel/debug/peek.h"
#include "kernel/debug/report.h"
#include "kernel/fs/file.h"

enum { HOLDERS_SHOWN = 8 };

const struct pipe *
pipe_awaited(const struct proc *p)
{
  bool on_pipe = p->wait_kind == WAIT_PIPE_READ || p->wait_kind == WAIT_PIPE_WRITE;
  return p->state == SLEEPING && on_pipe ? p->chan : NULL;
}

enum pipe_end
end_awaited(const struct proc *p)
{
  return p->wait_kind == WAIT_PIPE_READ ? WRITE_END : READ_END;
}

bool
missed_pipe_wakeup(const struct proc *p)
{
  const struct pipe *pipe = pipe_awaited(p);
  if(!pipe)
    return false;
  uint32_t held = pipe->nwrite - pipe->nread;
  return end_awaited(p) == WRITE_END ? held > 0 || !pipe->writeopen
                                     : held < PIPESIZE || !pipe->readopen;
}

int
pipe_descriptor(const struct proc *p, const struct pipe *pipe, enum pipe_end end)
{
  struct file f;  // p may have been stopped in the middle of close()
  for(int fd = 0; fd < NOFILE; fd++)
    if(p->ofile[fd] && peek(&f, (uintptr_t)p->ofile[fd], sizeof(f)) && f.type == FD_PIPE &&
       f.pipe == pipe && f.writable == (end == WRITE_END))
      return fd;
  return -1;
}

static void
report_end_holders(const struct pipe *pipe, enum pipe_end end)
{
  char text[HOLDERS_SHOWN * (PROC_NAME_SIZE + 32)];
  struct string_sink holders = string_sink(text, sizeof(text));
  int count = 0;
  for_each_proc(p) {
    int fd = pipe_descriptor(p, pipe, end);
    if(fd >= 0 && ++count <= HOLDERS_SHOWN)
      format(&holders.sink, "%stask %d \"%s\" (fd %d)", count > 1 ? ", " : "", p->pid, p->name, fd);
  }
  if(count > HOLDERS_SHOWN)
    format(&holders.sink, " and %d more", count - HOLDERS_SHOWN);
  report_continue("  its %s end is %s%s", end == READ_END ? "read" : "write",
                  count ? "held by " : "closed", text);
}

void
report_pipe(const struct pipe *pipe)
{
  uint32_t held = pipe->nwrite - pipe->nread;
  report_section("pipe %p is %s (%u of %d bytes)", pipe,
                 held == 0          ? "empty"
                 : held == PIPESIZE ? "full"
                                    : "partly full",
                 held, PIPESIZE);
  report_end_holders(pipe, READ_END);
  report_end_holders(pipe, WRITE_END);
}
