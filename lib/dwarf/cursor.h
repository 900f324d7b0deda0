// cursor.h: the one way in which the decoders read bytes.
//
// A read past the end gives 0, empties the cursor and sets `failed`, which stays set. So a parser
// reads a whole record and checks once, and a loop that runs while bytes are left always ends.
// Numbers are little-endian, as are all the machines that this code runs on.
#pragma once

#include "lib/elf.h"
#include "lib/macros.h"

// For the innermost helpers. Without optimisation, inlining would only swell stack frames.
#ifdef __OPTIMIZE__
#define HOT ALWAYS_INLINE
#else
#define HOT inline
#endif

struct cursor {
  const uint8_t *at, *end;
  bool failed;
};

// LEB128 numbers keep seven bits in a byte, low bits first; the top bit says that more follow.
uint64_t cursor_leb64(struct cursor *c, bool is_signed);
// Returns "" on failure.
const char *cursor_string(struct cursor *c);
// A number of size bytes, at most 8.
uint64_t cursor_number(struct cursor *c, uint32_t size);

static HOT struct cursor
cursor_at(struct bytes bytes, uint32_t offset)
{
  const uint8_t *nothing = (const uint8_t *)"";  // bytes.data may be NULL
  if(unlikely(offset >= bytes.size))
    return (struct cursor){ nothing, nothing, true };
  return (struct cursor){ bytes.data + offset, bytes.data + bytes.size, false };
}

static HOT uint32_t
cursor_left(const struct cursor *c)
{
  return (uint32_t)(c->end - c->at);
}

static HOT uint32_t
cursor_offset(const struct cursor *c, struct bytes bytes)
{
  return (uint32_t)((uintptr_t)c->at - (uintptr_t)bytes.data);
}

static HOT uint32_t
cursor_fail(struct cursor *c)
{
  c->at = c->end;
  c->failed = true;
  return 0;
}

static HOT bool
cursor_skip(struct cursor *c, uint32_t size)
{
  if(unlikely(size > cursor_left(c)))
    return cursor_fail(c);
  c->at += size;
  return true;
}

// Let only the next size bytes be read.
static HOT void
cursor_limit(struct cursor *c, uint32_t size)
{
  if(unlikely(size > cursor_left(c)))
    cursor_fail(c);
  else
    c->end = c->at + size;
}

static HOT struct bytes
cursor_bytes(struct cursor *c, uint32_t size)
{
  const uint8_t *start = c->at;
  return (struct bytes){ start, cursor_skip(c, size) ? size : 0 };
}

static HOT uint32_t
load32(const uint8_t *bytes)
{
  uint32_t word;
  __builtin_memcpy(&word, bytes, sizeof(word));
  return word;
}

// Like memcpy for a few words, which gcc would otherwise copy in a loop of five instructions each.
static HOT void
copy_words(void *to, const void *from, size_t size)
{
#pragma GCC unroll 16
  for(size_t i = 0; i < size; i += 4)
    __builtin_memcpy((uint8_t *)to + i, (const uint8_t *)from + i, 4);
}

static HOT uint32_t
cursor_u8(struct cursor *c)
{
  return likely(c->at != c->end) ? *c->at++ : cursor_fail(c);
}

static HOT uint32_t
cursor_u16(struct cursor *c)
{
  return likely(cursor_skip(c, 2)) ? c->at[-2] | (uint32_t)c->at[-1] << 8 : 0;
}

static HOT uint32_t
cursor_u32(struct cursor *c)
{
  return likely(cursor_skip(c, 4)) ? load32(c->at - 4) : 0;
}

// Through a copy, so that the compiler can keep the caller's cursor in registers.
static HOT uint32_t
cursor_long_leb(struct cursor *c, bool is_signed)
{
  struct cursor copy = { c->at, c->end, false };
  uint32_t number = (uint32_t)cursor_leb64(&copy, is_signed);
  c->at = copy.at;
  c->failed |= copy.failed;
  return number;
}

// The low 32 bits of a LEB128 number. Most are one byte long.
static HOT uint32_t
cursor_uleb(struct cursor *c)
{
  if(likely(c->at != c->end && *c->at < 0x80))
    return *c->at++;
  return cursor_long_leb(c, false);
}

// The same for a signed one. It comes as two's complement, so that sums wrap around.
static HOT uint32_t
cursor_sleb(struct cursor *c)
{
  if(likely(c->at != c->end && *c->at < 0x80))
    return (uint32_t)((*c->at++ ^ 0x40) - 0x40);
  return cursor_long_leb(c, true);
}
