// mangle ROUNDS: damage the unwind and debug data of /crash at random, and have it fault.
// mangle 0 OFFSET: instead move its section table to that offset, far into a sparse file.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/elf.h"

static uint8_t file[1 << 20] __attribute__((aligned(4)));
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

static int
read_original(void)
{
  int fd = open("/crash", O_RDONLY), size = read(fd, file, sizeof(file));
  close(fd);
  return size;
}

static void
run(int size, char *how, int table_offset)
{
  struct elf_header *header = (struct elf_header *)file;
  int fd = open("/damaged", O_CREATE | O_WRONLY | O_TRUNC);
  if(table_offset) {
    lseek(fd, table_offset, SEEK_SET);
    write(fd, file + header->shoff, header->shnum * header->shentsize);
    lseek(fd, 0, SEEK_SET);
    header->shoff = table_offset;
  }
  write(fd, file, size);
  close(fd);
  if(fork() == 0)
    _exit(execv("/damaged", (char *[]){ "damaged", how, NULL }));
  wait(NULL);
}

int
main(int argc, char *argv[])
{
  char *ways[] = { "null", "system_call", "smash", "handler" };
  struct sysinfo before, after;
  if(argc > 2) {
    run(read_original(), "null", atoi(argv[2]));
    run(read_original(), "system_call", atoi(argv[2]));
    return 0;
  }
  for(int round = 0; round < atoi(argv[1]); round++) {
    int size = read_original();
    damage(size);
    run(size, ways[round % NELEM(ways)], 0);
    if(round == 3)
      sysinfo(&before);
  }
  sysinfo(&after);
  printf("pages lost %d\n", (int)(before.free_pages - after.free_pages));
  return 0;
}
