// image.c: opening debug data, and finding source text in it. The kernel's own is opened before
// any task runs, or by an earlier panic, and never changes afterwards.
#include "kernel/debug/trace/image.h"

#include "kernel/registry.h"
#include "lib/dwarf/cursor.h"
#include "lib/string.h"

// From linker.ld.
extern const uint8_t debug_data_begin[], debug_data_end[];
extern const uint8_t eh_frame_begin[], eh_frame_end[], eh_frame_hdr_begin[], eh_frame_hdr_end[];

static struct image kernel;
static bool opened;

const char *
image_open(struct image *image, const void *file, size_t size)
{
  *image = (struct image){ .code_start = UINT32_MAX };
  const char *error = dwarf_open(&image->dwarf, file, size);
  const struct elf *elf = &image->dwarf.elf;
  unwind_init_elf(&image->unwind, elf);

  struct elf_section section;
  if(elf_find_section(elf, ".source", &section))
    image->source = elf_section_bytes(elf, &section);
  for(uint32_t i = 0; elf_section(elf, i, &section); i++) {
    if(section.flags & SHF_EXECINSTR) {
      image->code_start = MIN(image->code_start, section.addr);
      image->code_end = MAX(image->code_end, section.addr + section.size);
    }
  }
  return error;
}

static void
open_kernel_image(void)
{
  image_open(&kernel, debug_data_begin, debug_data_end - debug_data_begin);
  // The embedded file leaves out what is loaded anyway.
  struct bytes frames = { eh_frame_begin, eh_frame_end - eh_frame_begin };
  struct bytes header = { eh_frame_hdr_begin, eh_frame_hdr_end - eh_frame_hdr_begin };
  unwind_init(&kernel.unwind, frames, (uintptr_t)frames.data, header, (uintptr_t)header.data);
  opened = true;
}

ON_BOOT(open_kernel_image);

const struct image *
kernel_image(void)
{
  if(!opened)
    open_kernel_image();
  return &kernel;
}

// A source file is filed under the FNV-1a hash of its path, so that no path needs a buffer.
struct hash_sink {
  struct sink sink;
  uint32_t hash;
};

static void
add_to_hash(struct sink *sink, const char *text, size_t length)
{
  struct hash_sink *h = (struct hash_sink *)sink;
  for(size_t i = 0; i < length; i++)
    h->hash = (h->hash ^ (uint8_t)text[i]) * 16777619;
}

static struct bytes
source_file(struct bytes rest, const struct dwarf_path *path)
{
  enum { HEADER = 8 };  // the hash, and the size of the text that follows
  struct hash_sink wanted = { { add_to_hash }, 2166136261 };
  dwarf_format_path(&wanted.sink, path);
  while(rest.size >= HEADER) {
    struct bytes text = { rest.data + HEADER, load32(rest.data + 4) };
    if(text.size > rest.size - HEADER)
      break;
    if(load32(rest.data) == wanted.hash)
      return text;
    rest = (struct bytes){ text.data + text.size, rest.size - HEADER - text.size };
  }
  return (struct bytes){ 0 };
}

struct bytes
image_source_line(const struct image *image, const struct dwarf_place *place)
{
  struct bytes rest = source_file(image->source, &place->path);
  for(uint32_t line = 1; rest.size > 0; line++) {
    const uint8_t *end = memchr(rest.data, '\n', rest.size);
    if(!end)
      break;
    uint32_t length = end - rest.data;
    if(line == place->line)
      return (struct bytes){ rest.data, length };
    rest = (struct bytes){ end + 1, rest.size - length - 1 };
  }
  return (struct bytes){ 0 };
}
