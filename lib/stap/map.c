// map.c: associative arrays.
#include "lib/stap/map.h"

#include "lib/macros.h"
#include "lib/string.h"

// How each entry starts. Its keys and its value follow.
struct links {
  uint32_t next, previous;  // on the list
  uint32_t chain;           // the next with this hash, or the next free one
  uint32_t hash;
};

static ALWAYS_INLINE struct links *
links(const struct stap_map *map, uint32_t entry)
{
  return stap_map_field(map, entry, 0);
}

static ALWAYS_INLINE bool
is_string(const struct stap_map *map, uint32_t key)
{
  return map->info->string_keys >> key & 1;
}

bool
stap_map_init(struct stap_map *map, const struct stap_image *image,
              const struct stap_global_info *info, size_t value_size,
              struct stap_allocator *allocator)
{
  *map = (struct stap_map){ .info = info, .string_size = image->header.limits[STAP_MAXSTRINGLEN] };
  map->capacity = info->capacity ? info->capacity : image->header.limits[STAP_MAXMAPENTRIES];
  if(info->arity == 0)
    map->capacity = 1;
  map->value_offset = sizeof(struct links);
  for(uint32_t k = 0; k < info->arity; k++) {
    map->key_offset[k] = map->value_offset;
    map->value_offset += is_string(map, k) ? ROUND_UP(map->string_size, 8) : sizeof(int64_t);
  }
  map->entry_size = map->value_offset + ROUND_UP(value_size, 8);
  uint64_t size = ((uint64_t)map->capacity + 1) * map->entry_size;
  if(size > INT32_MAX)
    return false;
  while(map->mask < map->capacity - 1)
    map->mask = map->mask * 2 + 1;
  map->entries = allocator->allocate(allocator, size);
  map->chains = allocator->allocate(allocator, (map->mask + 1) * sizeof(uint32_t));
  return map->entries && map->chains;
}

static uint32_t
hash_keys(const struct stap_map *map, const struct stap_keys *keys)
{
  const uint32_t golden = 0x9e3779b1;
  uint32_t hash = 0;
  for(uint32_t k = 0; k < map->info->arity; k++) {
    if(is_string(map, k)) {
      const char *s = keys->key[k].string;
      for(uint32_t n = 0; s[n] && n < map->string_size - 1; n++)
        hash = hash * 33 + (uint8_t)s[n];
    } else {
      hash += (uint32_t)keys->key[k].number + (uint32_t)(keys->key[k].number >> 32) * golden;
    }
    hash *= golden;
    hash ^= hash >> 15;
  }
  return hash;
}

static bool
matches(const struct stap_map *map, uint32_t entry, const struct stap_keys *keys)
{
  for(uint32_t k = 0; k < map->info->arity; k++) {
    const void *key = stap_map_field(map, entry, map->key_offset[k]);
    if(keys->wildcards >> k & 1)
      continue;
    if(is_string(map, k) ? strncmp(key, keys->key[k].string, map->string_size - 1) != 0
                         : *(const int64_t *)key != keys->key[k].number)
      return false;
  }
  return true;
}

static ALWAYS_INLINE uint32_t
find(const struct stap_map *map, const struct stap_keys *keys, uint32_t hash)
{
  uint32_t entry = map->chains[hash & map->mask];
  while(entry && (links(map, entry)->hash != hash || !matches(map, entry, keys)))
    entry = links(map, entry)->chain;
  return entry;
}

uint32_t
stap_map_find(const struct stap_map *map, const struct stap_keys *keys)
{
  return find(map, keys, hash_keys(map, keys));
}

static void
append(struct stap_map *map, uint32_t entry)
{
  struct links *head = links(map, 0);
  links(map, entry)->next = 0;
  links(map, entry)->previous = head->previous;
  links(map, head->previous)->next = entry;
  head->previous = entry;
}

uint32_t
stap_map_insert(struct stap_map *map, const struct stap_keys *keys)
{
  uint32_t hash = hash_keys(map, keys), entry = find(map, keys, hash);
  if(entry)
    return entry;
  if(map->count == map->capacity) {
    if(!(map->info->flags & STAP_WRAPS))
      return 0;
    stap_map_remove(map, links(map, 0)->next);
  }
  entry = map->free ? map->free : ++map->used;
  struct links *l = links(map, entry);
  map->free = l->chain;
  map->count++;
  l->hash = hash;
  l->chain = map->chains[hash & map->mask];
  map->chains[hash & map->mask] = entry;
  append(map, entry);
  for(uint32_t k = 0; k < map->info->arity; k++) {
    void *key = stap_map_field(map, entry, map->key_offset[k]);
    if(is_string(map, k))
      safestrcpy(key, keys->key[k].string, map->string_size);
    else
      *(int64_t *)key = keys->key[k].number;
  }
  memset(stap_map_value(map, entry), 0, map->entry_size - map->value_offset);
  return entry;
}

void
stap_map_remove(struct stap_map *map, uint32_t entry)
{
  struct links *l = links(map, entry);
  uint32_t *link = &map->chains[l->hash & map->mask];
  while(*link != entry)
    link = &links(map, *link)->chain;
  *link = l->chain;
  links(map, l->previous)->next = l->next;
  links(map, l->next)->previous = l->previous;
  l->chain = map->free;
  map->free = entry;
  map->count--;
}

uint32_t
stap_map_next(const struct stap_map *map, uint32_t entry, const struct stap_keys *keys)
{
  // The count matters only after a removed entry, whose stale link might lead in a circle.
  for(uint32_t n = 0; n < map->count; n++) {
    entry = links(map, entry)->next;
    if(entry == 0 || matches(map, entry, keys))
      return entry;
  }
  return 0;
}

void
stap_map_keys(const struct stap_map *map, uint32_t entry, struct stap_keys *keys)
{
  keys->wildcards = 0;
  for(uint32_t k = 0; k < map->info->arity; k++) {
    const void *key = stap_map_field(map, entry, map->key_offset[k]);
    if(is_string(map, k))
      keys->key[k].string = key;
    else
      keys->key[k].number = *(const int64_t *)key;
  }
}

// Merge neighbouring runs of 1 entry, then of 2, then of 4 and so on, each time into a new list.
void
stap_map_sort(struct stap_map *map, bool (*before)(void *how, uint32_t a, uint32_t b), void *how)
{
  for(uint32_t run = 1; run < map->count; run *= 2) {
    uint32_t right = links(map, 0)->next;
    links(map, 0)->previous = 0;
    while(right) {
      uint32_t left = right, nleft = 0, nright = run;
      for(; nleft < run && right; nleft++)
        right = links(map, right)->next;
      while(nleft > 0 || (nright > 0 && right)) {
        bool from_right = nleft == 0 || (nright > 0 && right && before(how, right, left));
        uint32_t *from = from_right ? &right : &left, entry = *from;
        *from = links(map, entry)->next;
        --*(from_right ? &nright : &nleft);
        append(map, entry);
      }
    }
  }
}
