// map.h: a script's associative array, a hash table whose memory is all there from the start.
// The caller provides the locking.
//
// Entries are numbered from 1, and 0 means none. They are also on a list, oldest first, which
// sorting rearranges. A removed entry's number stays safe to use, so a loop cannot go astray.
#pragma once

#include "lib/stap/bytecode.h"

struct stap_map {
  const struct stap_global_info *info;
  uint32_t string_size;
  uint32_t key_offset[STAP_MAX_KEYS], value_offset, entry_size;
  uint32_t capacity, count;
  uint32_t used, free;  // how many entries were ever handed out; a list of those given back
  uint32_t mask, *chains;
  char *entries;  // entry 0 is the head of the list
};

struct stap_keys {
  uint32_t wildcards;  // a bit for each key that matches anything
  union {
    int64_t number;
    const char *string;
  } key[STAP_MAX_KEYS];
};

// Returns false if there is not enough memory.
bool stap_map_init(struct stap_map *map, const struct stap_image *image,
                   const struct stap_global_info *info, size_t value_size,
                   struct stap_allocator *allocator);

uint32_t stap_map_find(const struct stap_map *map, const struct stap_keys *keys);

// Find the entry, or add it with a value of zeros. Returns 0 if the map is full and does not wrap.
uint32_t stap_map_insert(struct stap_map *map, const struct stap_keys *keys);

void stap_map_remove(struct stap_map *map, uint32_t entry);

// The first entry after this one (0 for the very first) that matches keys, wildcards and all.
uint32_t stap_map_next(const struct stap_map *map, uint32_t entry, const struct stap_keys *keys);

void stap_map_keys(const struct stap_map *map, uint32_t entry, struct stap_keys *keys);

// A stable sort that needs no memory. before() says whether a must precede b.
void stap_map_sort(struct stap_map *map, bool (*before)(void *how, uint32_t a, uint32_t b),
                   void *how);

// The part of an entry at one of the map's offsets.
static inline void *
stap_map_field(const struct stap_map *map, uint32_t entry, uint32_t offset)
{
  return map->entries + (size_t)entry * map->entry_size + offset;
}

static inline void *
stap_map_value(const struct stap_map *map, uint32_t entry)
{
  return stap_map_field(map, entry, map->value_offset);
}
