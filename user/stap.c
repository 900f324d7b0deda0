// stap.c: compiles a probe script and has the kernel run it. docs/probes.md is its manual, and
// lib/stap/compiler/command.c reads its command line.
#include "lib/abi/probe.h"
#include "lib/stap/compiler/compiler.h"
#include "user/lib/utility.h"

// Nothing is freed before the program ends, so memory comes straight from sbrk, already zeroed.
static void *
allocate(UNUSED struct stap_allocator *allocator, size_t size)
{
  enum { CHUNK = 64 << 10 };
  static char *next, *end;
  if(size > INT32_MAX - CHUNK)
    return NULL;
  size = ROUND_UP(size + 1, sizeof(int64_t));
  if(size > (size_t)(end - next)) {
    char *more = sbrk((int)size + CHUNK);
    if(more == (char *)-1)
      return NULL;
    next = (char *)ROUND_UP((uintptr_t)more, sizeof(int64_t));
    end = more + size + CHUNK;
  }
  next += size;
  return next - size;
}

static const char *
read_file(const char *path, size_t most, struct bytes *contents)
{
  int fd = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY), n = 0;
  if(fd < 0)
    return strerror(errno);
  uint8_t *data = NULL;
  size_t size = 0;
  do {
    size += n;
    data = must_realloc(data, size + BUFSIZ);
  } while(size < most && (n = read(fd, data + size, BUFSIZ)) > 0);
  *contents = (struct bytes){ data, size };
  const char *problem = n < 0 ? strerror(errno) : NULL;
  if(fd != STDIN_FILENO)
    close(fd);
  return problem;
}

static bool
read_kernel(void *to, uint32_t address, uint32_t size)
{
  return syscall(SYS_probe_image, address, to, size) >= (int)size;
}

static bool
find_kernel(const char *path, struct bytes *elf)
{
  if(path)
    errx(1, "-r is for the host's stap; this one uses the running kernel");
  int size = syscall(SYS_probe_image, 0, NULL, 0);
  void *file = size < 0 ? NULL : allocate(NULL, size);
  if(!file || !read_kernel(file, 0, size))
    err(1, "cannot fetch the kernel's debug data");
  *elf = (struct bytes){ file, size };
  return true;
}

// Plain words are run without a shell, so that target() is the command itself.
static char **
command_words(const char *command)
{
  struct strings words = { 0 };
  bool plain = true;
  for(const char *p = command; *p; p++)
    plain &= !strchr("|&;<>()$`\\\"'*?[#=\n", *p);
  for(const char *p = command; plain && *p;) {
    int length = 0;
    while(p[length] && !isspace(p[length]))
      length++;
    if(length > 0)
      strings_add(&words, must_format("%.*s", length, p));
    p += MAX(length, 1);
  }
  return words.items;
}

// The command waits at a gate, which the kernel opens when the probes are armed.
static void
prepare_command(const char *command, struct probe_request *request)
{
  int gate[2];
  char go, **words = command_words(command);
  char *path = !words ? NULL : must_format("%s%s", strchr(*words, '/') ? "" : "/", *words);
  if(pipe(gate) < 0 || (request->target = fork()) < 0)
    err(1, "cannot start the command");
  close(gate[request->target == 0]);
  request->gate = gate[1];
  if(request->target > 0)
    return;
  if(read(gate[0], &go, 1) != 1)
    _exit(0);
  close(gate[0]);
  if(words)
    execv(path, words);
  execv(SYSTEM_SHELL, (char *[]){ "sh", "-c", (char *)command, NULL });
  err(127, SYSTEM_SHELL);
}

// Returns whether the command failed by itself. One that outlives the script is told to stop.
static bool
finish_command(const struct probe_request *request)
{
  int status;
  close(request->gate);
  if(waitpid(request->target, &status, WNOHANG) <= 0) {
    kill(request->target, SIGTERM);
    return false;
  }
  if(WIFSIGNALED(status))
    fprintf(stderr, "WARNING: Child process exited with signal %d\n", WTERMSIG(status));
  else if(WEXITSTATUS(status) != 0)
    fprintf(stderr, "WARNING: Child process exited with status %d\n", WEXITSTATUS(status));
  return status != 0;
}

// To catch a signal is enough: the kernel then stops the script and runs its end probes.
static void
interrupted(UNUSED int number)
{
}

int
main(int argc, char *argv[])
{
  static char buffer[PROBE_BUFFER_SIZE];
  struct stap_host host = { { allocate }, &stdout->sink, &stderr->sink, read_file,
                            find_kernel,  read_kernel,   exit };
  struct stap_job job;
  stap_command(&host, argc, argv, &job);
  struct probe_request request = { (uintptr_t)job.image, job.size, (uintptr_t)buffer,
                                   job.target,           -1,       job.seconds };
  if(job.target && kill(job.target, 0) < 0)
    err(1, "-x %d", job.target);
  if(job.command)
    prepare_command(job.command, &request);
  signal(SIGINT, interrupted);
  signal(SIGTERM, interrupted);
  signal(SIGHUP, interrupted);
  int status = syscall(SYS_probe_run, &request);
  if(status < 0)
    warn("the kernel refuses the script");
  return (job.command && finish_command(&request)) || status != 0;
}
