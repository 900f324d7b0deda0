// clew-sym: turns addresses into functions and source lines, with the decoders that the kernel
// uses. Its options and output are addr2line's.
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "lib/dwarf/frames.h"

static const char usage[] =
    "usage: clew-sym [-afips] [-e FILE] [ADDRESS...]\n"
    "Print the source line of each hexadecimal ADDRESS, or of each line of standard input.\n"
    "  -e, --exe=FILE      an i386 ELF file (default: a.out)\n"
    "  -a, --addresses     print the address first\n"
    "  -f, --functions     print the function's name\n"
    "  -i, --inlines       print the callers of inlined code too\n"
    "  -p, --pretty-print  print each frame on one line\n"
    "  -s, --basenames     leave out directories\n";

static struct {
  bool addresses, functions, inlines, pretty, basenames;
} show;

static NORETURN void
die(const char *subject, const char *problem)
{
  fprintf(stderr, "clew-sym: %s: %s\n", subject, problem);
  exit(1);
}

static void
open_program(struct dwarf *dwarf, const char *path)
{
  struct stat status;
  int fd = open(path, O_RDONLY | O_NONBLOCK);
  if(fd < 0 || fstat(fd, &status) < 0)
    die(path, strerror(errno));
  if(!S_ISREG(status.st_mode))
    die(path, "not an ordinary file");
  size_t size = (size_t)status.st_size;
  const void *file = size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
  if(file == MAP_FAILED)
    die(path, strerror(errno));
  const char *error = dwarf_open(dwarf, file, size);
  if(error)
    die(path, error);
}

static void
write_stdout(UNUSED struct sink *sink, const char *text, size_t length)
{
  fwrite(text, 1, length, stdout);
}

// For code with no lines, the symbol table still says which file a static function is from.
static const char *
file_of_symbol(const struct elf *elf, const struct elf_symbol *wanted)
{
  const char *file = NULL;
  struct elf_symbol symbol;
  for(uint32_t i = 0; !wanted->global && elf_symbol(elf, i, &symbol); i++) {
    if(symbol.type == STT_FILE)
      file = symbol.name;
    else if(symbol.name == wanted->name && symbol.address == wanted->address)
      return file;
  }
  return NULL;
}

static void
print_frame(struct dwarf_frame *frame)
{
  struct dwarf_place *place = &frame->place;
  if(show.functions)
    printf("%s%s", frame->function ? frame->function : "??", show.pretty ? " at " : "\n");
  if(show.basenames && place->path.name) {
    const char *slash = strrchr(place->path.name, '/');
    place->path = (struct dwarf_path){ .name = slash ? slash + 1 : place->path.name };
  }
  dwarf_format_full_path(&(struct sink){ write_stdout }, &place->path);
  if(place->line == 0)
    printf(":?\n");
  else if(place->discriminator != 0)
    printf(":%u (discriminator %u)\n", place->line, place->discriminator);
  else
    printf(":%u\n", place->line);
}

static void
print_unknown(void)
{
  if(show.functions)
    printf("??%s", show.pretty ? " " : "\n");
  printf("??:0\n");
}

static void
print_address(const struct dwarf *dwarf, uint32_t address)
{
  struct dwarf_frames frames;
  struct dwarf_frame frame;
  struct elf_symbol symbol;
  dwarf_frames_at(&frames, dwarf, address);
  dwarf_next_frame(&frames, &frame);
  if(!frame.function && !frame.place.path.name) {
    print_unknown();
    return;
  }
  if(!frame.place.path.name && elf_symbol_at(&dwarf->elf, address, &symbol))
    frame.place.path = (struct dwarf_path){ .name = file_of_symbol(&dwarf->elf, &symbol) };
  print_frame(&frame);
  uint32_t discriminator = frame.place.discriminator;
  while(show.inlines && dwarf_next_frame(&frames, &frame)) {
    frame.place.discriminator = discriminator;  // addr2line repeats it
    if(show.pretty)
      printf(" (inlined by) ");
    print_frame(&frame);
  }
}

// Accepts a hexadecimal number, a symbol or SYMBOL+OFFSET, with white space around it.
static bool
parse_address(const struct elf *elf, char *text, uint32_t *address)
{
  static const char space[] = " \t\r\n", byte_order_mark[] = "\xef\xbb\xbf";
  if(strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
    text += strlen(byte_order_mark);
  text += strspn(text, space);
  text[strcspn(text, space)] = '\0';
  char *end;
  unsigned long long number = strtoull(text, &end, 16);
  if(*end != '\0' && (text[0] < '0' || text[0] > '9')) {
    char *plus = strchr(text, '+');
    number = plus ? strtoull(plus + 1, NULL, 0) : 0;
    if(plus)
      *plus = '\0';
    struct elf_symbol symbol;
    if(!elf_find_symbol(elf, text, &symbol))
      return false;
    number += symbol.address;
  }
  *address = (uint32_t)number;
  return *text != '\0' && number <= UINT32_MAX;
}

// As with addr2line, every question gets an answer, so that a script can count the lines.
static void
answer(const struct dwarf *dwarf, char *text)
{
  uint32_t address = 0;
  bool valid = parse_address(&dwarf->elf, text, &address);
  if(show.addresses)
    printf("0x%08x%s", address, show.pretty ? ": " : "\n");
  if(valid)
    print_address(dwarf, address);
  else
    print_unknown();
}

static const char *
read_options(int argc, char **argv)
{
  static const struct option options[] = {
    { "exe", required_argument, NULL, 'e' },    { "addresses", no_argument, NULL, 'a' },
    { "functions", no_argument, NULL, 'f' },    { "inlines", no_argument, NULL, 'i' },
    { "pretty-print", no_argument, NULL, 'p' }, { "basenames", no_argument, NULL, 's' },
    { "help", no_argument, NULL, 'h' },         { 0 },
  };
  const char *path = "a.out";
  for(int option; (option = getopt_long(argc, argv, "e:afipsh", options, NULL)) != -1;) {
    switch(option) {
    case 'e':
      path = optarg;
      break;
    case 'a':
      show.addresses = true;
      break;
    case 'f':
      show.functions = true;
      break;
    case 'i':
      show.inlines = true;
      break;
    case 'p':
      show.pretty = true;
      break;
    case 's':
      show.basenames = true;
      break;
    case 'h':
      fputs(usage, stdout);
      exit(0);
    default:
      fputs(usage, stderr);
      exit(2);
    }
  }
  return path;
}

int
main(int argc, char **argv)
{
  struct dwarf dwarf;
  open_program(&dwarf, read_options(argc, argv));
  for(int i = optind; i < argc; i++)
    answer(&dwarf, argv[i]);
  if(optind == argc) {
    char *line = NULL;
    for(size_t size = 0; getline(&line, &size, stdin) >= 0;) {
      answer(&dwarf, line);
      fflush(stdout);  // whoever asked may be waiting
    }
    free(line);
  }
  if(fflush(stdout) != 0 || ferror(stdout))
    die("standard output", strerror(errno));
  return 0;
}
