// arguments.c: writes values in gdb's notation.
#include "lib/dwarf/arguments.h"

#include "lib/dwarf/form.h"
#include "lib/dwarf/type.h"

#define NAME "%.100s"  // a name in a hostile file can be as long as the file

struct printer {
  struct sink *out;
  struct dwarf_unit *unit;
  const struct dwarf_state *state;
  dwarf_describe_fn *describe;
};

// Cut a value to the size of its type, and extend its sign.
static uint64_t
fit(uint64_t value, const struct dwarf_type *type)
{
  uint32_t spare = 64 - 8 * type->size;
  value <<= spare;
  return type->is_signed ? (uint64_t)((int64_t)value >> spare) : value >> spare;
}

static void
print_integer(struct sink *out, const struct dwarf_type *type, uint64_t value)
{
  if(type->is_signed)
    format(out, "%lld", (long long)value);
  else
    format(out, "%llu", (unsigned long long)value);
}

static void
print_character(struct sink *out, uint8_t c, uint8_t quote)
{
  if(c >= '\a' && c <= '\r')
    format(out, "\\%c", "abtnvfr"[c - '\a']);
  else if(c == '\\' || c == quote)
    format(out, "\\%c", c);
  else if(c < ' ' || c > '~')
    format(out, "\\%03o", c);
  else
    format(out, "%c", c);
}

static void
print_string(struct printer *p, uint32_t address)
{
  uint32_t length = 0;
  uint8_t c;
  bool readable;
  while((readable = dwarf_read(p->state->memory, address + length, &c, 1))) {
    if(length == 0)
      format(p->out, "\"");
    if(c == '\0' || length == DWARF_STRING_SHOWN) {
      format(p->out, c ? "\"..." : "\"");
      return;
    }
    print_character(p->out, c, '"');
    length++;
  }
  format(p->out, "%s<error: Cannot access memory at address 0x%x>", length > 0 ? "\"" : "",
         (unsigned)(address + length));
}

// " <name+offset>", if address is in a function or a global variable.
static NOINLINE void
print_symbol(struct printer *p, uint32_t address)
{
  const struct elf *elf = &p->unit->dwarf->elf;
  struct elf_section section;
  struct elf_symbol symbol;
  if(!dwarf_burn(p->unit, (elf->symbols.size + elf->sections.size) / 64) ||
     !elf_section_at(elf, address, &section) ||
     !(section.flags & SHF_EXECINSTR ? elf_symbol_at : elf_sized_symbol_at)(elf, address, &symbol))
    return;
  format(p->out, " <" NAME, symbol.name);
  if(address != symbol.address)
    format(p->out, "+%u", (unsigned)(address - symbol.address));
  format(p->out, ">");
}

static NOINLINE void
print_pointer(struct printer *p, const struct dwarf_type *type, uint32_t address)
{
  format(p->out, "0x%x", (unsigned)address);
  if(address == 0)
    return;
  print_symbol(p, address);
  struct dwarf_type target;
  if(!dwarf_type(p->unit, type->target, &target))
    return;
  if(target.kind == DWARF_CHAR) {
    format(p->out, " ");
    print_string(p, address);
  } else if(target.kind == DWARF_STRUCT && target.name && p->describe) {
    p->describe(p->out, p->state->memory, target.name, address);
  }
}

static uint64_t
enumerator_value(struct dwarf_unit *unit, const struct dwarf_type *type,
                 const struct dwarf_die *die)
{
  struct dwarf_value value;
  return dwarf_attribute(unit, die, DW_AT_const_value, &value) ? fit(value.number, type) : 0;
}

static void
print_enumerator(struct printer *p, const char *before, const struct dwarf_die *die)
{
  const char *name = dwarf_name(p->unit, die);
  format(p->out, "%s" NAME, before, name ? name : "?");
}

// Its name; or else, if every enumerator is a single bit, "(A | B | unknown: 0x40)".
static NOINLINE void
print_enum(struct printer *p, const struct dwarf_type *type, uint64_t value)
{
  struct dwarf_unit *unit = p->unit;
  struct dwarf_die die;
  bool flags = value != 0;
  for(bool more = dwarf_child(unit, type->die, &die); more; more = dwarf_sibling(unit, &die)) {
    uint64_t each = enumerator_value(unit, type, &die);
    if(each == value) {
      print_enumerator(p, "", &die);
      return;
    }
    flags = flags && (each & (each - 1)) == 0;
  }
  if(!flags) {
    print_integer(p->out, type, value);
    return;
  }
  const char *before = "(";
  for(bool more = dwarf_child(unit, type->die, &die); more; more = dwarf_sibling(unit, &die)) {
    uint64_t bit = enumerator_value(unit, type, &die);
    if(value & bit) {
      print_enumerator(p, before, &die);
      before = " | ";
      value &= ~bit;
    }
  }
  if(value != 0)
    format(p->out, "%sunknown: 0x%llx", before, (unsigned long long)value);
  format(p->out, ")");
}

static void
print_value(struct printer *p, const struct dwarf_type *type, uint64_t value)
{
  if(type->kind == DWARF_POINTER) {
    print_pointer(p, type, (uint32_t)value);
  } else if(type->kind == DWARF_ENUM) {
    print_enum(p, type, value);
  } else if(type->kind == DWARF_BOOL && value <= 1) {
    format(p->out, value ? "true" : "false");
  } else {
    print_integer(p->out, type, value);
    if(type->kind == DWARF_CHAR) {
      format(p->out, " '");
      print_character(p->out, (uint8_t)value, '\'');
      format(p->out, "'");
    }
  }
}

static bool
is_printable(const struct dwarf_type *type)
{
  return type->kind >= DWARF_INTEGER && type->kind <= DWARF_POINTER && type->size > 0 &&
         type->size <= sizeof(uint64_t);
}

void
dwarf_format_arguments(struct sink *out, struct dwarf_frames *frames,
                       const struct dwarf_frame *frame, const struct dwarf_state *state,
                       dwarf_describe_fn *describe)
{
  struct printer p = { out, &frames->unit, state, describe };
  struct dwarf_parameter parameter = { 0 };
  for(uint32_t n = 0; frame->die && dwarf_next_parameter(p.unit, frame->die, &parameter); n++) {
    if(n == DWARF_ARGUMENTS_SHOWN) {
      format(out, ", ...");
      break;
    }
    format(out, "%s" NAME "=", n > 0 ? ", " : "", parameter.name ? parameter.name : "?");
    struct dwarf_type type;
    uint64_t value;
    if(!dwarf_type(p.unit, parameter.type, &type) || !is_printable(&type))
      format(out, "...");
    else if(dwarf_read_parameter(p.unit, frames->function, &parameter, type.size, state, &value))
      print_value(&p, &type, fit(value, &type));
    else
      format(out, "<optimized out>");
  }
}
