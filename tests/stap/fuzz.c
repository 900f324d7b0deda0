// fuzz.c: feeds damaged scripts to the compiler, and damaged images to the verifier and runtime.
//
// An input is a script, and after a NUL, a list of changes to the image that it compiles to.
// With -DLIBFUZZER this is a libFuzzer target. Otherwise: fuzz ROUNDS <SCRIPTS, one a line.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/stap/compiler/compiler.h"
#include "lib/stap/script.h"

static jmp_buf escape;
static void *blocks[1 << 18];
static size_t nblocks, allocated;
static unsigned compiled, loaded, refused;

// Each block is its own malloc, so that ASan sees a step outside it.
static void *
allocate(UNUSED struct stap_allocator *allocator, size_t size)
{
  if(size > (64 << 20) - allocated || nblocks == NELEM(blocks))
    return NULL;
  allocated += size;
  return blocks[nblocks++] = calloc(1, size);
}

static void
discard(UNUSED struct sink *sink, const char *text, size_t length)
{
  if(length > 0 && memchr(text, 0, length) > (const void *)(text + length))
    abort();  // never: this only makes the text be read
}

static void
write_stream(UNUSED struct stap_context *c, UNUSED int stream, const char *text, size_t length)
{
  discard(NULL, text, length);
}

static bool
read_memory(UNUSED struct stap_context *c, void *to, uint64_t address, size_t size, bool user)
{
  memset(to, (int)address, size);
  return !user;
}

static int64_t
ask(UNUSED struct stap_context *c, UNUSED enum stap_question question, int64_t number,
    const char *text, struct sink *sink)
{
  format(sink, "%s", text);
  return number;
}

static const char *
overdue(struct stap_context *c)
{
  return ++c->started > 100 ? "overdue" : NULL;
}

static bool
find_kernel(UNUSED const char *path, UNUSED struct bytes *elf)
{
  return false;
}

static void
quit(UNUSED int status)
{
  longjmp(escape, 1);
}

static struct sink nowhere = { discard };
static struct stap_host host = { { allocate }, &nowhere, &nowhere, NULL, find_kernel, NULL, quit };

static bool
run_image(const struct stap_job *job)
{
  static const struct stap_system system = { write_stream, read_memory, ask, overdue, NULL };
  struct stap_script script;
  if(!stap_load(&script, job->image, job->size, 2, &system, &host.allocator, &nowhere))
    return false;
  stap_run_begin(script.contexts[0]);
  stap_run_end(script.contexts[1]);
  return true;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  char *script = strndup((const char *)data, size);
  char *argv[] = { "stap", "-DMAXMAPENTRIES=8", "-DMAXSTRINGLEN=21", "-e", script, "1", NULL };
  struct stap_job job;
  if(setjmp(escape) == 0) {
    stap_command(&host, NELEM(argv) - 1, argv, &job);
    compiled++;
    for(size_t at = strlen(script) + 1; at + 3 <= size; at += 3)
      ((uint8_t *)job.image)[(data[at] | data[at + 1] << 8) % job.size] ^= data[at + 2];
    ++*(run_image(&job) ? &loaded : &refused);
  }
  free(script);
  for(allocated = 0; nblocks > 0;)
    free(blocks[--nblocks]);
  return 0;
}

#ifndef LIBFUZZER
int
main(int argc, char **argv)
{
  static char line[1 << 16], input[sizeof(line) + 8];
  unsigned seed = 1;
  while(argc == 2 && fgets(line, sizeof(line), stdin)) {
    size_t length = strlen(line);
    for(long round = strtol(argv[1], NULL, 10); round > 0; round--) {
      memcpy(input, line, length + 1);
      if(round % 4 == 0)
        input[rand_r(&seed) % length] = line[rand_r(&seed) % length];
      input[length + 1] = (char)rand_r(&seed);
      input[length + 2] = (char)rand_r(&seed);
      input[length + 3] = (char)(1 << rand_r(&seed) % 8);
      LLVMFuzzerTestOneInput((const uint8_t *)input, length + 4);
    }
  }
  printf("%u %u %u\n", compiled, loaded, refused);
  return 0;
}
#endif
