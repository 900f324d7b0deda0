// eh_frame.c: finds the unwind rule for a pc.
//
// .eh_frame is a chain of records. A Frame Description Entry (FDE) covers one function, and points
// back to a Common Information Entry (CIE) that says how to read it. .eh_frame_hdr lists the FDEs
// in order of address.
#include "lib/dwarf/cfi.h"

#define NO_CIE UINT32_MAX
#define CIE_SIZE_MAX 1024  // so that a scan, which may read a CIE for each FDE, takes linear time
#define POINTER_FORMAT 0x0f
#define POINTER_BASE 0x70

static uint32_t
read_in_format(struct cursor *c, uint32_t format)
{
  switch(format) {
  case DW_EH_PE_absptr:
  case DW_EH_PE_signed:
  case DW_EH_PE_udata4:
  case DW_EH_PE_sdata4:
    return cursor_u32(c);
  case DW_EH_PE_udata2:
    return cursor_u16(c);
  case DW_EH_PE_sdata2:
    return (cursor_u16(c) ^ 0x8000) - 0x8000;
  case DW_EH_PE_udata8:
  case DW_EH_PE_sdata8:
    return (uint32_t)cursor_number(c, 8);
  case DW_EH_PE_uleb128:
    return cursor_uleb(c);
  case DW_EH_PE_sleb128:
    return cursor_sleb(c);
  default:
    return cursor_fail(c);
  }
}

uint32_t
cfi_read_pointer(const struct unwind_table *table, struct cursor *c, uint32_t encoding,
                 uint32_t function)
{
  uint32_t here = table->frames_address + cursor_offset(c, table->frames), base = 0;
  switch(encoding & (POINTER_BASE | DW_EH_PE_indirect)) {
  case DW_EH_PE_absptr:
    break;
  case DW_EH_PE_pcrel:
    base = here;
    break;
  case DW_EH_PE_textrel:
    base = table->text_base;
    break;
  case DW_EH_PE_datarel:
    base = table->data_base;
    break;
  case DW_EH_PE_funcrel:
    base = function;
    break;
  case DW_EH_PE_aligned:
    cursor_skip(c, -here % 4);
    break;
  default:  // only a personality routine or its data is ever indirect, and we skip those
    return cursor_fail(c);
  }
  return base + read_in_format(c, encoding & POINTER_FORMAT);
}

// Point c at the record at offset, after its length. The terminator is an empty record.
static void
open_record(const struct unwind_table *table, uint32_t offset, struct cursor *c)
{
  *c = cursor_at(table->frames, offset);
  uint32_t length = cursor_u32(c);
  if(unlikely(length == UINT32_MAX)) {  // a 64-bit length follows
    length = cursor_u32(c);
    if(cursor_u32(c) != 0)
      cursor_fail(c);
  }
  cursor_limit(c, length);
}

// Each letter after the "z" announces an item of the CIE's augmentation data.
static bool
read_augmentation(const struct unwind_table *table, struct cursor data, const char *letters,
                  struct unwind_cie *cie)
{
  bool lost = false;
  for(; *letters; letters++) {
    if(*letters == 'S') {
      cie->initial.signal_frame = true;
    } else if(*letters == 'R') {  // how the FDEs store addresses
      cie->pointer_encoding = cursor_u8(&data);
      if(lost)
        return false;
    } else if(*letters == 'L') {  // how they point to their exception tables
      cursor_u8(&data);
    } else if(*letters == 'P') {  // the language's personality routine
      uint32_t encoding = cursor_u8(&data);
      if(encoding != DW_EH_PE_omit)
        cfi_read_pointer(table, &data, encoding & ~DW_EH_PE_indirect, 0);
    } else {
      lost = true;  // an item of unknown size: harmless, unless we need one after it
    }
  }
  return lost || !data.failed;
}

static bool
read_cie(const struct unwind_table *table, uint32_t offset, struct unwind_cie *cie)
{
  struct cursor c;
  open_record(table, offset, &c);
  if(cursor_left(&c) > CIE_SIZE_MAX || cursor_u32(&c) != 0)
    return false;
  *cie = (struct unwind_cie){ .offset = NO_CIE, .initial.cfa_register = DW_NREGS };

  uint32_t version = cursor_u8(&c);
  const char *letters = cursor_string(&c);
  if(letters[0] == 'e' && letters[1] == 'h') {  // from gcc 2: a pointer follows
    cursor_skip(&c, 4);
    letters += 2;
  }
  if(version == 4 && cursor_u16(&c) != 4)  // addresses of 4 bytes, then segments of 0
    return false;
  cie->code_align = cursor_uleb(&c);
  cie->data_align = cursor_sleb(&c);
  uint32_t return_column = version == 1 ? cursor_u8(&c) : cursor_uleb(&c);
  bool known_version = version == 1 || version == 3 || version == 4;
  if(!known_version || return_column >= DW_NREGS || cie->code_align == 0)
    return false;
  cie->return_column = return_column;

  cie->has_augmentation_data = letters[0] == 'z';
  if(cie->has_augmentation_data) {
    uint32_t size = cursor_uleb(&c);
    struct cursor data = c;
    cursor_limit(&data, size);
    cursor_skip(&c, size);
    if(!read_augmentation(table, data, letters + 1, cie))
      return false;
  } else if(letters[0] != '\0') {
    return false;
  }

  if(c.failed || !cfi_run(table, cie, c.at, c.end, 0, UINT32_MAX, &cie->initial))
    return false;
  cie->offset = offset;
  return true;
}

// Run the instructions of an FDE that covers pc.
static HOT enum unwind_status
run_fde(const struct unwind_table *table, const struct unwind_cie *cie, const uint8_t *start,
        const uint8_t *end, uint32_t function, uint32_t pc, struct unwind_rule *rule)
{
  copy_words(rule, &cie->initial, sizeof(*rule));
  return cfi_run(table, cie, start, end, function, pc, rule) ? UNWIND_OK : UNWIND_BAD_TABLE;
}

// The rule for pc from the FDE that c points into, if it covers pc. *cie is the last CIE that
// was read, and becomes this FDE's.
static enum unwind_status
rule_from_fde(const struct unwind_table *table, struct cursor *c, struct unwind_cie *cie,
              uint32_t pc, struct unwind_rule *rule)
{
  uint32_t cie_offset = cursor_offset(c, table->frames);
  cie_offset -= cursor_u32(c);
  if(cie_offset == NO_CIE || (cie_offset != cie->offset && !read_cie(table, cie_offset, cie)))
    return UNWIND_BAD_TABLE;
  uint32_t function = cfi_read_pointer(table, c, cie->pointer_encoding, 0);
  uint32_t size = read_in_format(c, cie->pointer_encoding & POINTER_FORMAT);
  if(cie->has_augmentation_data)
    cursor_skip(c, cursor_uleb(c));
  if(c->failed)
    return UNWIND_BAD_TABLE;
  if(pc - function >= size)
    return UNWIND_NO_RULE;

  enum unwind_status status = run_fde(table, cie, c->at, c->end, function, pc, rule);
  if(cie->return_column != DW_EIP) {
    uint32_t column = cie->return_column;
    bool unchanged = rule->how[column] == UNWIND_UNSPECIFIED || rule->how[column] == UNWIND_SAME;
    rule->how[DW_EIP] = unchanged ? UNWIND_IN_REGISTER : rule->how[column];
    rule->operand[DW_EIP] = unchanged ? (int32_t)column : rule->operand[column];
  }
  return status;
}

static NOINLINE enum unwind_status
rule_from_fde_at(const struct unwind_table *table, uint32_t offset, uint32_t pc,
                 struct unwind_rule *rule)
{
  struct unwind_cie cie = { .offset = NO_CIE };
  struct cursor c;
  open_record(table, offset, &c);
  return rule_from_fde(table, &c, &cie, pc, rule);
}

// With no index, try every FDE. A damaged one spoils only its own function.
static NOINLINE enum unwind_status
scan_for_rule(const struct unwind_table *table, uint32_t pc, struct unwind_rule *rule)
{
  struct unwind_cie cie = { .offset = NO_CIE };
  enum unwind_status failure = UNWIND_NO_RULE;
  struct cursor c;
  for(uint32_t at = 0; at < table->frames.size; at = (uint32_t)(c.end - table->frames.data)) {
    open_record(table, at, &c);
    if(c.failed)
      return UNWIND_BAD_TABLE;
    if(cursor_left(&c) < 4 || load32(c.at) == 0)  // a terminator or a CIE
      continue;
    enum unwind_status status = rule_from_fde(table, &c, &cie, pc, rule);
    if(status == UNWIND_OK)
      return status;
    if(status == UNWIND_BAD_TABLE)
      failure = status;
  }
  return failure;
}

// The offset of the last FDE that starts at or before pc, or else of the first. The index holds
// pairs of a function's address and its FDE's, both relative to the header.
static HOT uint32_t
search_index(const struct unwind_table *table, uint32_t pc)
{
  int32_t wanted = (int32_t)(pc - table->header_address);
  // The first step leaves a power of two of pairs, so that the rest need only halve.
  size_t step = (size_t)8 << (31 - __builtin_clz(table->index_count));
  const uint8_t *pair = table->index + (size_t)table->index_count * 8 - step;
  if((int32_t)load32(pair) > wanted)
    pair = table->index;
  while((step /= 2) >= 8)
    if((int32_t)load32(pair + step) <= wanted)
      pair += step;
  return table->header_address + load32(pair + 4) - table->frames_address;
}

// How compilers start an FDE. Knowing the layout halves the time that it takes to read one.
struct __attribute__((packed, may_alias)) usual_fde {
  uint32_t length;       // of all that follows
  uint32_t back_to_cie;  // these two are relative to their own places
  uint32_t function;
  uint32_t size;
  uint8_t augmentation_size;
};

enum unwind_status
unwind_find_rule(const struct unwind_table *table, uint32_t pc, struct unwind_rule *rule)
{
  if(!table->index)
    return scan_for_rule(table, pc, rule);
  uint32_t offset = search_index(table, pc), left = table->frames.size - offset;
  if(likely(offset < table->frames.size && left >= sizeof(struct usual_fde))) {
    const uint8_t *record = table->frames.data + offset;
    const struct usual_fde *fde = (const struct usual_fde *)record;
    uint32_t function = table->frames_address + offset + 8 + fde->function;
    if(likely(fde->length <= left - 4 && fde->length >= sizeof(*fde) - 4 &&
              offset + 4 - fde->back_to_cie == table->usual_cie.offset &&
              fde->augmentation_size == 0 && pc - function < fde->size))
      return run_fde(table, &table->usual_cie, record + sizeof(*fde), record + 4 + fde->length,
                     function, pc, rule);
  }
  return rule_from_fde_at(table, offset, pc, rule);
}

// Use the header's table if it has the one layout that linkers write.
static void
read_header(struct unwind_table *table, struct bytes header)
{
  struct cursor c = cursor_at(header, 0);
  uint32_t version = cursor_u8(&c);
  uint32_t frames_encoding = cursor_u8(&c);
  uint32_t count_encoding = cursor_u8(&c);
  uint32_t table_encoding = cursor_u8(&c);
  read_in_format(&c, frames_encoding & POINTER_FORMAT);
  uint32_t count = read_in_format(&c, count_encoding);
  if(version == 1 && table_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4) && count > 0 &&
     count <= cursor_left(&c) / 8) {
    table->index = c.at;
    table->index_count = count;
  }
}

// Keep the CIE of the middle FDE (the first may be odd start-up code), if it suits struct
// usual_fde.
static void
choose_usual_cie(struct unwind_table *table)
{
  const uint8_t *middle = table->index + (size_t)(table->index_count / 2) * 8;
  struct unwind_cie *cie = &table->usual_cie;
  struct cursor c;
  open_record(table, table->header_address + load32(middle + 4) - table->frames_address, &c);
  uint32_t offset = cursor_offset(&c, table->frames);
  if(!read_cie(table, offset - cursor_u32(&c), cie) || !cie->has_augmentation_data ||
     cie->pointer_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) || cie->return_column != DW_EIP)
    *cie = (struct unwind_cie){ .offset = NO_CIE, .code_align = 1 };  // harmless if it is run
}

void
unwind_init(struct unwind_table *table, struct bytes eh_frame, uint32_t eh_frame_address,
            struct bytes eh_frame_hdr, uint32_t eh_frame_hdr_address)
{
  *table = (struct unwind_table){
    .frames = eh_frame,
    .frames_address = eh_frame_address,
    .header_address = eh_frame_hdr_address,
  };
  read_header(table, eh_frame_hdr);
  if(table->index)
    choose_usual_cie(table);
}

static struct elf_section
section_or_empty(const struct elf *elf, const char *name)
{
  struct elf_section section;
  return elf_find_section(elf, name, &section) ? section : (struct elf_section){ 0 };
}

void
unwind_init_elf(struct unwind_table *table, const struct elf *elf)
{
  struct elf_section frames = section_or_empty(elf, ".eh_frame");
  struct elf_section header = section_or_empty(elf, ".eh_frame_hdr");
  unwind_init(table, elf_section_bytes(elf, &frames), frames.addr, elf_section_bytes(elf, &header),
              header.addr);
  table->text_base = section_or_empty(elf, ".text").addr;
  table->data_base = section_or_empty(elf, ".got.plt").addr;
}
