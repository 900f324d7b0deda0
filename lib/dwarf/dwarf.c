// dwarf.c: finds a program's debug sections.
#include "lib/dwarf/dwarf.h"

#include "lib/dwarf/form.h"
#include "lib/string.h"

#define PREFIX ".debug_"

static struct bytes *
place_for_section(struct dwarf *dwarf, const char *name)
{
  // clang-format off
#define SECTION(field) { #field, offsetof(struct dwarf, field) }
  // clang-format on
  static const struct {
    const char *name;
    size_t offset;
  } sections[] = {
    SECTION(info),   SECTION(abbrev),      SECTION(aranges), SECTION(addr),
    SECTION(str),    SECTION(str_offsets), SECTION(line),    SECTION(line_str),
    SECTION(ranges), SECTION(rnglists),    SECTION(loc),     SECTION(loclists),
  };
  if(strncmp(name, PREFIX, sizeof(PREFIX) - 1) != 0)
    return NULL;
  name += sizeof(PREFIX) - 1;
  for(size_t i = 0; i < NELEM(sections); i++)
    if(name[0] == sections[i].name[0] && strcmp(name, sections[i].name) == 0)
      return (struct bytes *)((char *)dwarf + sections[i].offset);
  return NULL;
}

// Returns false if the chain of records is broken.
static bool
set_landmarks(struct bytes chain, uint32_t landmarks[DWARF_LANDMARKS])
{
  uint32_t at = 0, end = 0;
  for(uint32_t i = 0; i <= DWARF_LANDMARKS; i++) {
    uint32_t goal = i * dwarf_landmark_spacing(chain);
    while(end <= goal && end < chain.size) {
      at = end;
      end = dwarf_record_end(chain, at);
    }
    if(i < DWARF_LANDMARKS)
      landmarks[i] = at;
  }
  return chain.size == 0 || (chain.size - at >= 4 && load32(chain.data + at) == end - at - 4);
}

const char *
dwarf_open(struct dwarf *dwarf, const void *file, size_t size)
{
  *dwarf = (struct dwarf){ 0 };
  const char *error = elf_open(&dwarf->elf, file, size);
  struct elf_section section;
  for(uint32_t i = 0; elf_section(&dwarf->elf, i, &section); i++) {
    if((section.flags & SHF_EXECINSTR) && section.addr == 0 && section.size > 0)
      dwarf->code_at_zero = true;
    struct bytes *place = place_for_section(dwarf, elf_section_name(&dwarf->elf, &section));
    if(!place || section.type == SHT_NOBITS)
      continue;
    *place = elf_section_bytes(&dwarf->elf, &section);
    if(section.flags & SHF_COMPRESSED)
      error = "the debug data is compressed; objcopy --decompress-debug-sections undoes that";
    else if(place->size != section.size)
      error = "a debug section lies outside the file";
  }
  dwarf->str = elf_string_table(dwarf->str);
  dwarf->line_str = elf_string_table(dwarf->line_str);
  set_landmarks(dwarf->aranges, dwarf->aranges_landmarks);
  if(!set_landmarks(dwarf->info, dwarf->info_landmarks))
    error = ".debug_info is damaged: a unit runs past its end";
  return error;
}
