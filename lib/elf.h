// elf.h: reads a 32-bit i386 ELF file that lies in memory, at any alignment.
//
// The file is untrusted: every offset is checked, and headers are handed out as copies.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ELF_MAGIC 0x464c457fU  // "\177ELF"

enum { ET_REL = 1, ET_EXEC = 2, ET_DYN = 3 };
enum { PT_LOAD = 1, PT_DYNAMIC = 2, PT_INTERP = 3, PT_GNU_STACK = 0x6474e551 };
enum { PF_X = 1, PF_W = 2, PF_R = 4 };
enum { SHT_SYMTAB = 2, SHT_NOBITS = 8, SHT_DYNSYM = 11 };
enum { SHF_WRITE = 1, SHF_ALLOC = 2, SHF_EXECINSTR = 4, SHF_TLS = 0x400, SHF_COMPRESSED = 0x800 };
enum { STT_NOTYPE, STT_OBJECT, STT_FUNC, STT_SECTION, STT_FILE, STT_GNU_IFUNC = 10 };

struct elf_header {
  uint32_t magic;
  uint8_t word_size, byte_order, ident[10];
  uint16_t type, machine;
  uint32_t version, entry, phoff, shoff, flags;
  uint16_t ehsize, phentsize, phnum, shentsize, shnum, shstrndx;
};

// A program header.
struct elf_segment {
  uint32_t type, offset, vaddr, paddr, filesz, memsz, flags, align;
};

struct elf_section {
  uint32_t name, type, flags, addr, offset, size, link, info, addralign, entsize;
};

// A stretch of the file. What is absent has size 0.
struct bytes {
  const uint8_t *data;
  uint32_t size;
};

struct elf {
  struct bytes file;
  struct bytes sections, section_names;
  struct bytes symbols, symbol_names;
};

struct elf_symbol {
  const char *name;
  uint32_t address, size;
  uint16_t section;  // 0 if it is undefined
  uint8_t type;      // STT_*
  bool global;
};

// These two return NULL, or else what is wrong, such as "not an ELF file".
const char *elf_check_header(const struct elf_header *header);
// The file must outlive *elf. After a failure, *elf is valid and empty.
const char *elf_open(struct elf *elf, const void *file, size_t size);

// Each of these returns false past the last entry.
bool elf_segment(const struct elf *elf, uint32_t index, struct elf_segment *segment);
bool elf_section(const struct elf *elf, uint32_t index, struct elf_section *section);
bool elf_symbol(const struct elf *elf, uint32_t index, struct elf_symbol *symbol);

const char *elf_section_name(const struct elf *elf, const struct elf_section *section);
bool elf_find_section(const struct elf *elf, const char *name, struct elf_section *section);
// The section that occupies address when the program runs.
bool elf_section_at(const struct elf *elf, uint32_t address, struct elf_section *section);
// Empty for a section that is compressed, has no contents or lies outside the file.
struct bytes elf_section_bytes(const struct elf *elf, const struct elf_section *section);

bool elf_find_symbol(const struct elf *elf, const char *name, struct elf_symbol *symbol);
// The function or object that holds address. A label with no size reaches to the next symbol.
bool elf_symbol_at(const struct elf *elf, uint32_t address, struct elf_symbol *symbol);
// The same without the labels, which saves a second search.
bool elf_sized_symbol_at(const struct elf *elf, uint32_t address, struct elf_symbol *symbol);

// A table of strings, cut after its last NUL so that any offset inside it starts a C string.
struct bytes elf_string_table(struct bytes table);
// NULL if offset is outside such a table.
const char *elf_string(struct bytes table, uint32_t offset);
