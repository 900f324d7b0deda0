// decode.c: puts questions to the decoders, one for each line of standard input.
//
//   decode rules FILE      ADDRESS                  the rule there, in readelf's notation
//   decode step FILE       PC ESP EBP KNOWN         the caller's registers
//   decode variable FILE   NAME OFFSET SIZE         the part of the variable there
//   decode field FILE      STRUCT FIELD             its type, offset and bits
//   decode entry FILE      ADDRESS                  where the parameters are at that entry
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/dwarf/parameter.h"
#include "lib/dwarf/variable.h"
#include "tests/dwarf/read_file.h"

static const char *const register_names[] = { "eax", "ecx", "edx", "ebx", "esp",
                                              "ebp", "esi", "edi", "ra",  "?" };
static struct dwarf dwarf;
static struct unwind_table table;
static char text[256];

static uint32_t
next_number(void)
{
  return (uint32_t)strtoul(strtok(NULL, " \n"), NULL, 16);
}

static void
rules(const char *address)
{
  static const char *const notation[] = {
    [UNWIND_SAME] = "s",          [UNWIND_AT_OFFSET] = "c%+d",    [UNWIND_IS_OFFSET] = "v%+d",
    [UNWIND_IN_REGISTER] = "r%d", [UNWIND_AT_EXPRESSION] = "exp", [UNWIND_IS_EXPRESSION] = "vexp",
  };
  struct unwind_rule rule;
  enum unwind_status status = unwind_find_rule(&table, strtoul(address, NULL, 16), &rule);
  if(status != UNWIND_OK) {
    printf("%s", unwind_status_text(status));
    return;
  }
  if(rule.cfa_register == UNWIND_CFA_EXPRESSION)
    printf("exp");
  else
    printf("%s%+d", register_names[rule.cfa_register], rule.cfa_operand);
  for(int i = 0; i < DW_NREGS; i++) {
    if(notation[rule.how[i]]) {
      printf(" %s=", register_names[i]);
      printf(notation[rule.how[i]], rule.operand[i]);
    }
  }
}

// Only 0x8000 to 0x9000 can be read, and each byte there holds the low byte of its address.
static bool
read_memory(UNUSED struct dwarf_memory *memory, uint32_t address, void *to, size_t size)
{
  for(size_t i = 0; i < size; i++)
    ((uint8_t *)to)[i] = (uint8_t)(address + i);
  return address >= 0x8000 && address <= 0x9000 - size;
}

// Register N starts as 0xa0 + N, unless it is given.
static void
step(const char *pc)
{
  struct dwarf_regs regs = { .value = { 0xa0, 0xa1, 0xa2, 0xa3, 0, 0, 0xa6, 0xa7 } };
  regs.value[DW_EIP] = strtoul(pc, NULL, 16);
  regs.value[DW_ESP] = next_number();
  regs.value[DW_EBP] = next_number();
  regs.known = next_number();
  regs.interrupted = true;
  uint32_t cfa;
  enum unwind_status status =
      unwind_step(&table, &(struct dwarf_memory){ .read = read_memory }, &regs, &cfa);
  if(status != UNWIND_OK) {
    printf("%s", unwind_status_text(status));
    return;
  }
  printf("cfa=%x%s", cfa, regs.interrupted ? " interrupted" : "");
  for(int i = 0; i < DW_NREGS; i++)
    if(dwarf_reg_known(&regs, i))
      printf(" %s=%x", register_names[i], regs.value[i]);
}

static void
variable(const char *name)
{
  struct dwarf_unit unit;
  struct string_sink out = string_sink(text, sizeof(text));
  uint32_t address, type, offset = next_number(), size = next_number();
  if(dwarf_find_variable(&unit, &dwarf, name, &address, &type) &&
     dwarf_format_variable(&out.sink, &dwarf, address + offset, size))
    printf("%s", text);
}

static void
field(const char *name)
{
  struct dwarf_unit unit;
  struct dwarf_type type;
  struct dwarf_field found;
  struct string_sink out = string_sink(text, sizeof(text));
  if(dwarf_find_struct(&unit, &dwarf, name, &type) &&
     dwarf_find_field(&unit, &type, strtok(NULL, " \n"), &found)) {
    dwarf_format_type(&out.sink, &unit, found.type);
    printf("%s at %u bits %u+%u", text, found.offset, found.bit_offset, found.bit_size);
  }
}

static void
entry(const char *address)
{
  struct dwarf_unit unit;
  struct dwarf_die die;
  uint32_t pc = strtoul(address, NULL, 16);
  if(!dwarf_open_unit_at(&unit, &dwarf, pc) || !dwarf_child_at(&unit, unit.root, pc, &die))
    return;
  for(struct dwarf_parameter each = { 0 }; dwarf_next_parameter(&unit, die.offset, &each);) {
    struct dwarf_entry_place place;
    if(!dwarf_parameter_at_entry(&unit, die.offset, 0, &each, &table, &place))
      printf("%s=? ", each.name);
    else if(place.kind == DWARF_ENTRY_REGISTER)
      printf("%s=%s ", each.name, register_names[place.number]);
    else
      printf("%s=%s%d ", each.name, place.kind == DWARF_ENTRY_STACK ? "esp+" : "",
             (int)place.number);
  }
}

int
main(UNUSED int argc, char **argv)
{
  static const struct {
    const char *name;
    void (*answer)(const char *first_word);
  } questions[] = {
    { "rules", rules }, { "step", step },   { "variable", variable },
    { "field", field }, { "entry", entry },
  };
  struct bytes file = read_file(argv[2]);
  if(dwarf_open(&dwarf, file.data, file.size))
    return 1;
  unwind_init_elf(&table, &dwarf.elf);
  for(char line[256]; fgets(line, sizeof(line), stdin); printf("\n"))
    for(size_t i = 0; i < NELEM(questions); i++)
      if(strcmp(argv[1], questions[i].name) == 0)
        questions[i].answer(strtok(line, " \n"));
  return 0;
}
