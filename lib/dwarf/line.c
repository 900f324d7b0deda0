// line.c: runs a unit's line program, and reads its tables of files and directories.
//
// The line table has a row for each address at which the source position changes. It is stored as
// a program for a small machine whose registers are the current row. A look-up runs the program
// until a row passes the address, and answers with the row before.
#include "lib/dwarf/line.h"

#include "lib/dwarf/form.h"

#define PROLOGUE_ROWS 16  // how far to look for the row that ends a prologue

struct header {
  uint32_t version;
  uint32_t instruction_size;  // addresses advance in multiples of it
  uint32_t line_base, line_range, opcode_base;
  struct bytes operand_counts;  // of the standard opcodes, from 1
  struct cursor tables;         // of directories, then of files
  struct cursor program;
};

struct row {
  uint32_t address, file, line, column, discriminator;
  bool prologue_end;
};

struct machine {
  struct header header;
  struct row row;
  bool end_sequence;  // this row only marks where the code ends
};

static bool
read_header(struct dwarf_unit *unit, struct header *header)
{
  struct dwarf_die root;
  if(!dwarf_die(unit, unit->root, &root))
    return false;
  struct cursor c =
      cursor_at(unit->dwarf->line, dwarf_number(unit, &root, DW_AT_stmt_list, UINT32_MAX));
  cursor_limit(&c, cursor_u32(&c));
  header->version = cursor_u16(&c);
  if(header->version >= 5)
    cursor_skip(&c, 2);  // the sizes of an address and a segment selector
  uint32_t size = cursor_u32(&c);
  header->program = c;
  cursor_skip(&header->program, size);
  cursor_limit(&c, size);

  header->instruction_size = cursor_u8(&c);
  if(header->version >= 4)
    cursor_u8(&c);  // operations in an instruction, for VLIW machines
  cursor_u8(&c);    // whether rows start as statements
  header->line_base = (cursor_u8(&c) ^ 0x80) - 0x80;
  header->line_range = cursor_u8(&c);
  header->opcode_base = cursor_u8(&c);
  header->operand_counts = cursor_bytes(&c, header->opcode_base - 1);
  header->tables = c;
  return !c.failed && header->version >= 2 && header->version <= 5 && header->line_range != 0;
}

static void
start_sequence(struct machine *m)
{
  m->row = (struct row){ .file = 1, .line = 1 };
  m->end_sequence = false;
}

// Returns true if the opcode ends a sequence, which makes a row.
static bool
run_extended(struct machine *m)
{
  struct cursor *program = &m->header.program;
  struct cursor c = cursor_at(cursor_bytes(program, cursor_uleb(program)), 0);
  switch(cursor_u8(&c)) {
  case DW_LNE_end_sequence:
    m->end_sequence = true;
    break;
  case DW_LNE_set_address:
    m->row.address = cursor_u32(&c);
    break;
  case DW_LNE_set_discriminator:
    m->row.discriminator = cursor_uleb(&c);
    break;
  default:  // its length has told us how to pass it
    break;
  }
  return m->end_sequence;
}

// Run until there is another row. Returns false at the end of the program.
static HOT bool
next_row(struct machine *m)
{
  const struct header *header = &m->header;
  struct cursor *program = &m->header.program;
  struct row *row = &m->row;
  row->discriminator = 0;
  row->prologue_end = false;
  while(program->at != program->end) {
    uint32_t op = cursor_u8(program);
    if(op >= header->opcode_base) {  // a special opcode: one byte advances address and line
      op -= header->opcode_base;
      row->address += op / header->line_range * header->instruction_size;
      row->line += header->line_base + op % header->line_range;
      return true;
    }
    switch(op) {
    case DW_LNS_extended:
      if(run_extended(m))
        return true;
      break;
    case DW_LNS_copy:
      return true;
    case DW_LNS_advance_pc:
      row->address += cursor_uleb(program) * header->instruction_size;
      break;
    case DW_LNS_const_add_pc:  // as far as special opcode 255 would
      row->address += (255 - header->opcode_base) / header->line_range * header->instruction_size;
      break;
    case DW_LNS_fixed_advance_pc:
      row->address += cursor_u16(program);
      break;
    case DW_LNS_advance_line:
      row->line += cursor_sleb(program);
      break;
    case DW_LNS_set_file:
      row->file = cursor_uleb(program);
      break;
    case DW_LNS_set_column:
      row->column = cursor_uleb(program);
      break;
    case DW_LNS_set_prologue_end:
      row->prologue_end = true;
      break;
    case DW_LNS_negate_stmt:  // these three only advise a debugger where to put breakpoints
    case DW_LNS_set_basic_block:
    case DW_LNS_set_epilogue_begin:
      break;
    default:  // DW_LNS_set_isa, or one from the future: the header says how to pass it
      for(uint32_t n = header->operand_counts.data[op - 1]; n > 0 && !program->failed; n--)
        cursor_uleb(program);
    }
  }
  return false;
}

// Find the last row at or before pc, and leave the machine at the row after it.
static bool
find_row(struct dwarf_unit *unit, struct machine *m, uint32_t pc, struct row *found)
{
  if(!read_header(unit, &m->header) || !dwarf_burn(unit, cursor_left(&m->header.program) / 8))
    return false;
  // Each sequence covers one stretch of code, and its rows are in order of address.
  for(start_sequence(m); next_row(m); start_sequence(m)) {
    bool possible = m->row.address <= pc && dwarf_kept(unit->dwarf, m->row.address);
    while(!m->end_sequence) {
      copy_words(found, &m->row, sizeof(*found));
      if(!next_row(m))
        return false;
      if(m->row.address > pc && possible)
        return !m->header.program.failed;
    }
  }
  return false;
}

// A version 5 table starts by listing its columns. Read it to its end, or if stop is set, only to
// the wanted entry. Returns that entry's name.
static const char *
search_described_table(struct dwarf_unit *unit, struct cursor *c, uint32_t wanted, bool stop,
                       uint32_t *directory)
{
  uint32_t columns = cursor_u8(c);
  struct cursor layout = *c;
  for(uint32_t i = 0; i < 2 * columns; i++)
    cursor_uleb(c);
  const char *name = NULL;
  uint32_t count = cursor_uleb(c);
  for(uint32_t index = 0; index < count && !(stop && index > wanted); index++) {
    if(c->failed || !dwarf_burn(unit, 1 + columns))
      return NULL;
    struct cursor column = layout;
    for(uint32_t i = 0; i < columns; i++) {
      uint32_t content = cursor_uleb(&column), form = cursor_uleb(&column);
      if(index != wanted) {
        dwarf_skip_form(unit, c, form);
        continue;
      }
      struct dwarf_value value;
      dwarf_read_form(unit, c, form, &value);
      if(content == DW_LNCT_path && value.class == DWARF_STRING)
        name = value.string;
      else if(content == DW_LNCT_directory_index)
        *directory = (uint32_t)value.number;
    }
  }
  return name;
}

// Read one file of an older table: a name, a directory, a time and a size.
static const char *
read_plain_file(struct cursor *c, uint32_t *directory)
{
  const char *name = cursor_string(c);
  if(*name) {
    *directory = cursor_uleb(c);
    cursor_uleb(c);
    cursor_uleb(c);
  }
  return name;
}

// An older table counts from 1 and ends with an empty name. Read it to its end, and set *count.
static const char *
search_plain_table(struct cursor *c, bool files, uint32_t wanted, uint32_t *directory,
                   uint32_t *count)
{
  const char *found = NULL;
  for(*count = 0;;) {
    uint32_t in = 0;
    const char *name = files ? read_plain_file(c, &in) : cursor_string(c);
    if(!*name)
      return found;
    if(++*count == wanted) {
      found = name;
      *directory = in;
    }
  }
}

// Before version 5, the program itself could add files to the table. Find the nth of those.
static const char *
find_defined_file(const struct header *header, uint32_t nth, uint32_t *directory)
{
  struct cursor program = header->program;
  while(cursor_left(&program) > 0) {
    uint32_t op = cursor_u8(&program);
    if(op == DW_LNS_extended) {
      struct cursor c = cursor_at(cursor_bytes(&program, cursor_uleb(&program)), 0);
      if(cursor_u8(&c) == DW_LNE_define_file && --nth == 0)
        return read_plain_file(&c, directory);
    } else if(op == DW_LNS_fixed_advance_pc && op < header->opcode_base) {
      cursor_u16(&program);
    } else if(op < header->opcode_base) {
      for(uint32_t n = header->operand_counts.data[op - 1]; n > 0 && !program.failed; n--)
        cursor_uleb(&program);
    }
  }
  return NULL;
}

static void
look_up_file(struct dwarf_unit *unit, const struct header *header, uint32_t file,
             struct dwarf_path *path)
{
  struct cursor directories = header->tables, files = header->tables;
  uint32_t directory = 0, unused, count;
  if(header->version >= 5) {
    search_described_table(unit, &files, UINT32_MAX, false, &unused);
    path->name = search_described_table(unit, &files, file, true, &directory);
    path->directory = search_described_table(unit, &directories, directory, true, &unused);
  } else if(dwarf_burn(unit, cursor_left(&files) / 8)) {
    search_plain_table(&files, false, 0, &unused, &count);
    path->name = search_plain_table(&files, true, file, &directory, &count);
    if(file > count && dwarf_burn(unit, cursor_left(&header->program)))
      path->name = find_defined_file(header, file - count, &directory);
    path->directory = search_plain_table(&directories, false, directory, &unused, &count);
  }
}

bool
dwarf_file_path(struct dwarf_unit *unit, uint32_t file, struct dwarf_path *path)
{
  *path = (struct dwarf_path){ 0 };
  struct header header;
  struct dwarf_die root;
  struct dwarf_value value;
  if(!read_header(unit, &header) || !dwarf_die(unit, unit->root, &root))
    return false;
  look_up_file(unit, &header, file, path);
  if(dwarf_attribute(unit, &root, DW_AT_comp_dir, &value) && value.class == DWARF_STRING)
    path->base = value.string;
  return path->name != NULL;
}

// Apart from its caller, so that the machine is off the stack when the file is looked up.
static NOINLINE bool
row_at(struct dwarf_unit *unit, uint32_t pc, struct row *row)
{
  struct machine m;
  return find_row(unit, &m, pc, row);
}

bool
dwarf_line_at(struct dwarf_unit *unit, uint32_t pc, struct dwarf_place *place)
{
  struct row row;
  *place = (struct dwarf_place){ 0 };
  if(!row_at(unit, pc, &row))
    return false;
  place->line = row.line;
  place->column = row.column;
  place->discriminator = row.discriminator;
  dwarf_file_path(unit, row.file, &place->path);
  return true;
}

// clang marks the row. gcc does not, but starts the body with the function's second row.
uint32_t
dwarf_prologue_end(struct dwarf_unit *unit, uint32_t entry)
{
  struct machine m;
  struct row row;
  if(!find_row(unit, &m, entry, &row) || row.prologue_end || m.end_sequence)
    return entry;
  uint32_t second = m.row.address;
  for(uint32_t rows = 0; rows < PROLOGUE_ROWS && !m.end_sequence; rows++) {
    if(m.row.prologue_end)
      return m.row.address;
    if(!next_row(&m))
      break;
  }
  return second;
}
