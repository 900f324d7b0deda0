// kernel.c: finds the kernel's functions in its debug data.
#include "lib/dwarf/line.h"
#include "lib/dwarf/variable.h"
#include "lib/stap/compiler/tree.h"

#define MAX_TEXT (64 << 20)  // bytes of kernel code

static struct bytes
section_bytes(struct compiler *c, const char *name, uint32_t *address)
{
  struct elf_section section = { 0 };
  if(!elf_find_section(&c->dwarf.elf, name, &section))
    return (struct bytes){ 0 };
  *address = section.addr;
  if(section.type != SHT_NOBITS || !c->host->read_kernel)
    return elf_section_bytes(&c->dwarf.elf, &section);
  void *copy = stap_new(c, section.size);
  bool ok = c->host->read_kernel(copy, section.addr, section.size);
  return (struct bytes){ copy, ok ? section.size : 0 };
}

bool
stap_open_kernel(struct compiler *c)
{
  struct bytes file;
  if(c->kernel_sought)
    return c->has_kernel;
  c->kernel_sought = true;
  if(!c->host->find_kernel(c->kernel_path, &file)) {
    if(!c->quiet)
      stap_note(c, "WARNING", NULL, "no kernel (see -r), so functions and $variables go unchecked");
    return false;
  }
  const char *problem = dwarf_open(&c->dwarf, file.data, file.size);
  if(problem)
    stap_error(c, NULL, "cannot read the kernel's debug data: %s", problem);
  uint32_t frames_address = 0, header_address = 0;
  struct bytes frames = section_bytes(c, ".eh_frame", &frames_address);
  struct bytes header = section_bytes(c, ".eh_frame_hdr", &header_address);
  unwind_init(&c->unwind, frames, frames_address, header, header_address);
  return c->has_kernel = true;
}

// For each address in the kernel's code, whether a pad starts there.
static bool *
mark_pads(struct compiler *c, const struct elf_section *text)
{
  bool *marks = stap_new(c, text->size);
  uint32_t address;
  struct bytes pads = section_bytes(c, ".pads", &address);
  for(uint32_t at = 0; at + sizeof(address) <= pads.size; at += sizeof(address)) {
    memcpy(&address, pads.data + at, sizeof(address));
    if(address - text->addr < text->size)
      marks[address - text->addr] = true;
  }
  return marks;
}

static void
list_functions(struct compiler *c)
{
  struct elf_section text;
  if(!elf_find_section(&c->dwarf.elf, ".text", &text) || text.size > MAX_TEXT)
    stap_error(c, NULL, "the kernel's file has no code");
  const bool *marks = mark_pads(c, &text);
  struct buffer sites = { 0 };
  struct dwarf_unit *unit = &c->unit;
  struct dwarf_die die;
  struct dwarf_value declared;
  for(uint32_t at = 0; dwarf_open_unit(unit, &c->dwarf, at); at = unit->end) {
    for(bool more = dwarf_child(unit, unit->root, &die); more; more = dwarf_sibling(unit, &die)) {
      if(die.tag != DW_TAG_subprogram || dwarf_attribute(unit, &die, DW_AT_declaration, &declared))
        continue;
      struct site site = { .name = dwarf_name(unit, &die), .die = die.offset };
      if(dwarf_entry_pc(unit, &die, &site.address) && site.address - text.addr < text.size)
        site.padded = marks[site.address - text.addr];
      if(site.name)
        stap_append(c, &sites, &site, sizeof(site));
    }
  }
  c->sites = (struct site *)sites.data;
  c->nsites = sites.size / sizeof(struct site);
}

void
stap_open_site(struct compiler *c, const struct site *site, struct dwarf_die *die)
{
  if(!dwarf_open_unit_of(&c->unit, &c->dwarf, site->die) || !dwarf_die(&c->unit, site->die, die))
    stap_error(c, NULL, "the kernel's debug data is damaged");
}

static void
locate(struct compiler *c, struct site *site)
{
  struct dwarf_die die;
  struct dwarf_value value;
  struct dwarf_path path = { 0 };
  if(site->file)
    return;
  stap_open_site(c, site, &die);
  if(dwarf_inherited(&c->unit, &die, DW_AT_decl_line, &value))
    site->line = value.number;
  if(dwarf_inherited(&c->unit, &die, DW_AT_decl_file, &value))
    dwarf_file_path(&c->unit, value.number, &path);
  struct text_sink text = stap_text_sink(c);
  dwarf_format_path(&text.sink, &path);
  site->file = text.buffer.data;
}

const char *
stap_site_point(struct compiler *c, const struct handler *h, struct site *site)
{
  locate(c, site);
  return stap_text(c, "kernel.function(\"%s@%s:%u\")%s", site->name, site->file, site->line,
                   strrchr(h->point, '"') + 2);
}

// The pattern may leave out leading folders.
static bool
path_matches(const char *pattern, const char *path)
{
  while(path && !stap_glob(pattern, path))
    path = strchr(path, '/') ? strchr(path, '/') + 1 : NULL;
  return path != NULL;
}

// A line must be the one that pp() shows.
static bool
is_in_file(struct compiler *c, struct site *site, const char *pattern)
{
  locate(c, site);
  bool line = strchr(pattern, ':');
  return path_matches(pattern, line ? stap_text(c, "%s:%u", site->file, site->line) : site->file);
}

// Of "NAME@FILE".
static const char *
name_part(struct compiler *c, const char *pattern)
{
  const char *file = strchr(pattern, '@');
  return stap_intern(c, pattern, file ? (size_t)(file - pattern) : SIZE_MAX)->text;
}

bool
stap_find_global(struct compiler *c, const struct site *site, const char *pattern,
                 uint32_t *address, uint32_t *type)
{
  const char *file = strchr(pattern, '@'), *name = name_part(c, pattern);
  struct dwarf_unit *unit = &c->unit;
  struct dwarf_die die;
  if(site && !file) {
    stap_open_site(c, site, &die);
    if(dwarf_variable_in_unit(unit, name, address, type))
      return true;
  }
  // The symbol table tells which of the variables with this name is not static.
  struct elf_symbol symbol = { 0 };
  bool exported = false;
  for(uint32_t n = 0; !file && !exported && elf_symbol(&c->dwarf.elf, n, &symbol); n++)
    exported = symbol.global && symbol.type == STT_OBJECT && strcmp(symbol.name, name) == 0;
  for(uint32_t at = 0; (file || exported) && dwarf_open_unit(unit, &c->dwarf, at); at = unit->end) {
    if(file &&
       !(dwarf_die(unit, unit->root, &die) && path_matches(file + 1, dwarf_name(unit, &die))))
      continue;
    if(dwarf_variable_in_unit(unit, name, address, type) && (file || *address == symbol.address))
      return true;
  }
  return false;
}

// The calls that were inlined do not pass the function's pad, and a count would be quietly low.
static void
warn_if_also_inlined(struct compiler *c, const struct site *site)
{
  struct dwarf_unit *unit = &c->unit;
  struct dwarf_die die;
  stap_open_site(c, site, &die);
  uint32_t origin = dwarf_number(unit, &die, DW_AT_abstract_origin, 0);
  for(bool more = origin && dwarf_die(unit, unit->root, &die); more;
      more = dwarf_next_die(unit, &die)) {
    uint32_t line = dwarf_number(unit, &die, DW_AT_call_line, 0);
    if(die.tag == DW_TAG_inlined_subroutine && line &&
       dwarf_number(unit, &die, DW_AT_abstract_origin, 0) == origin) {
      stap_note(c, "WARNING", NULL,
                stap_text(c,
                          "some calls of %s, such as at line %u, were inlined and will be missed "
                          "(mark it NOINLINE, or build with OPT=-O0)",
                          site->name, line));
      return;
    }
  }
}

const char *
stap_find_sites(struct compiler *c, const char *pattern, struct handler *h)
{
  if(!stap_open_kernel(c))
    return NULL;
  if(!c->sites)
    list_functions(c);
  const char *file = strchr(pattern, '@'), *why = "no match";
  const char *name = name_part(c, pattern);
  struct buffer found = { 0 };
  for(struct site *site = c->sites; site < c->sites + c->nsites; site++) {
    if(!stap_glob(name, site->name) || (file && !is_in_file(c, site, file + 1)))
      continue;
    if(site->padded)
      stap_append(c, &found, &site, sizeof(void *));
    else if(site->address)
      why = "functions of the debugger, of the probes, of lib/ and in assembly cannot be probed";
    else if(*why == 'n')
      why = "the function was inlined everywhere (mark it NOINLINE, or build with OPT=-O0)";
  }
  h->sites = (struct site **)found.data;
  h->nsites = found.size / sizeof(void *);
  for(uint32_t n = 0; n < h->nsites && !c->quiet; n++)
    if(strcmp(name, h->sites[n]->name) == 0)  // whoever writes a glob expects to miss some
      warn_if_also_inlined(c, h->sites[n]);
  return h->nsites ? NULL : why;
}
