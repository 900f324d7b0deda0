// mangle ROUNDS: damage the unwind and debug data of /crash at random, and have it fault.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/elf.h"

static uint8_t file[1 << 20];
static uint32_t seed = 1;

static uint32_t
below(uint32_t limit)
{
  seed = seed * 1664525 + 1013904223;
  return (seed >> 8) % limit;
}

static void
damage(int size)
{
  static const char *const targets[] = {
    ".eh_frame",  ".eh_frame_hdr", ".debug_info", ".debug_abbrev",     ".debug_line",
    ".debug_str", ".symtab",       ".source",     "the section table",
  };
  struct elf elf;
  struct elf_section section;
  elf_open(&elf, file, size);
  struct bytes part = elf.sections;
  if(elf_find_section(&elf, targets[below(NELEM(targets))], &section))
    part = elf_section_bytes(&elf, &section);
  for(int n = 1 + below(1 + part.size / 32); n > 0; n--)
    file[part.data - file + below(part.size)] = below(4) ? below(256) : 0xff;
}

static void
run(int size, char *how)
{
  int fd = open("/damaged", O_CREATE | O_WRONLY | O_TRUNC);
  write(fd, file, size);
  close(fd);
  if(fork() == 0)
    _exit(execv("/damaged", (char *[]){ "damaged", how, NULL }));
  wait(NULL);
}

int
main(int argc UNUSED, char *argv[])
{
  char *ways[] = { "null", "system_call", "smash", "handler" };
  struct sysinfo before, after;
  for(int round = 0; round < atoi(argv[1]); round++) {
    int fd = open("/crash", O_RDONLY), size = read(fd, file, sizeof(file));
    close(fd);
    damage(size);
    run(size, ways[round % NELEM(ways)]);
    if(round == 3)
      sysinfo(&before);
  }
  sysinfo(&after);
  printf("pages lost %d\n", (int)(before.free_pages - after.free_pages));
  return 0;
}
