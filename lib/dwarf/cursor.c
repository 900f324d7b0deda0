// cursor.c: the reads that are too long or too rare to inline.
#include "lib/dwarf/cursor.h"

uint64_t
cursor_leb64(struct cursor *c, bool is_signed)
{
  if(cursor_left(c) >= 2 && c->at[0] >= 0x80 && c->at[1] < 0x80) {  // needs no 64-bit shifts
    int32_t number = (c->at[0] & 0x7f) | c->at[1] << 7;
    c->at += 2;
    return (uint64_t)(is_signed ? (number ^ 0x2000) - 0x2000 : number);
  }
  uint64_t number = 0;
  for(uint32_t shift = 0; shift < 64 && c->at != c->end; shift += 7) {
    uint8_t byte = *c->at++;
    number |= (uint64_t)(byte & 0x7f) << shift;
    if(byte < 0x80) {
      if(is_signed && (byte & 0x40) && shift + 7 < 64)
        number |= UINT64_MAX << (shift + 7);
      return number;
    }
  }
  return cursor_fail(c);
}

const char *
cursor_string(struct cursor *c)
{
  const uint8_t *start = c->at;
  for(const uint8_t *at = start; at != c->end; at++) {
    if(*at == '\0') {
      c->at = at + 1;
      return (const char *)start;
    }
  }
  cursor_fail(c);
  return "";
}

uint64_t
cursor_number(struct cursor *c, uint32_t size)
{
  struct bytes bytes = cursor_bytes(c, size);
  uint64_t number = 0;
  for(uint32_t i = bytes.size; i-- > 0;)
    number = number << 8 | bytes.data[i];
  return number;
}
