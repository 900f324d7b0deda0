// subject.c: makes the system calls of kernel/subject.c.
#include "lib/abi/probe.h"
#include "lib/stap/bytecode.h"
#include "user/lib/utility.h"

int hammer(int count), shapes(int one), relock(void), code_sum(void), overhead(void), contend(void);
int leaf_address(void);

static void
hammer_together(int processes, int count)
{
  for(int n = 0; n < processes; n++) {
    if(fork() == 0)
      _exit(hammer(count));
  }
  while(wait(NULL) > 0)
    continue;
}

// An image that no compiler made: one probe of `address`, whose handler is `count` words of code.
static int
run_handmade(enum stap_event event, uint32_t address, const uint32_t *code, uint32_t count)
{
  static char buffer[PROBE_BUFFER_SIZE];
  struct {
    struct stap_header header;
    struct stap_probe_info probe;
    struct stap_function_info function;
    uint32_t code[16];
    char text[4];
  } image = {
    .header = { .magic = STAP_MAGIC, .nprobes = 1, .nfunctions = 1, .nwords = 16, .ntext = 4 },
    .probe = { .parameter = address, .event = event },
    .function = { .start = STAP_INSN_WORDS }
  };
  for(int n = 0; n < STAP_NLIMITS; n++)
    image.header.limits[n] = stap_limit_info[n].usual;
  memcpy(image.code + STAP_INSN_WORDS, code, count * sizeof(*code));
  struct probe_request request = { (uintptr_t)&image, sizeof(image), (uintptr_t)buffer, 0, -1, 0 };
  return syscall(SYS_probe_run, &request);
}

static void
try_bad_images(void)
{
  const uint32_t stop[] = { STAP_OP_STOP, 0 };
  const uint32_t loop[] = { STAP_OP_JUMP | 1 << 16, 0, STAP_INSN_WORDS, STAP_OP_TRY | 1 << 16 };
  const uint32_t wild[] = { STAP_OP_MOVE | 2 << 16, 0, STAP_OPERAND(STAP_LOCAL_LONG, 99999),
                            STAP_OPERAND(STAP_LOCAL_LONG, 0) };
  int good = run_handmade(STAP_BEGIN, 0, stop, 2), endless = run_handmade(STAP_BEGIN, 0, loop, 4);
  int outside = run_handmade(STAP_BEGIN, 0, wild, 4),
      unpadded = run_handmade(STAP_CALL, 0x80100001, stop, 2);
  printf("%d %d %d %d %d\n", good, endless, outside, unpadded, syscall(SYS_probe_run, 0x80100000));
}

// Each script ends at its first hit. Without the compiler, a round takes about a tick.
static int
arm_again_and_again(int rounds)
{
  const uint32_t leave[] = { STAP_OP_EXIT, 0 };
  int failures = 0;
  for(; rounds > 0; rounds--)
    failures += run_handmade(rounds % 2 ? STAP_CALL : STAP_RETURN, leaf_address(), leave, 2) != 0;
  return failures;
}

int
main(int argc, char *argv[])
{
  const char *what = argc > 1 ? argv[1] : "";
  if(strcmp(what, "hammer") == 0)
    hammer_together(atoi(argv[2]), atoi(argv[3]));
  else if(strcmp(what, "shapes") == 0)
    return !shapes(1);
  else if(strcmp(what, "arm") == 0)
    return arm_again_and_again(atoi(argv[2]));
  else if(strcmp(what, "relock") == 0)
    relock();
  else if(strcmp(what, "contend") == 0)
    contend();
  else if(strcmp(what, "sum") == 0)
    printf("code %x\n", code_sum());
  else if(strcmp(what, "overhead") == 0)
    printf("bench %s %d\n", argv[2], overhead());
  else
    try_bad_images();
  return 0;
}
