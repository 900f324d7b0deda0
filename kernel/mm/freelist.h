// freelist.h: the allocator's policy, which is where free pages wait and which is used next.
// Only kalloc.c calls these. None may sleep or allocate.
#pragma once

#include <stdint.h>

// There is one for each page of physical memory, beside the pages and not in them, so that a
// stray write to a free page cannot break a list.
struct page {
  struct page *next;  // for the free list's use
  int references;     // kalloc.c's; 0 when free
};

// During boot, while one CPU runs: the first once, and the second for each usable page.
void freelist_init(void);
void freelist_add(struct page *page);

// From any CPU, at any time. NULL if no page is free.
struct page *freelist_take(void);
void freelist_put(struct page *page);

// How many pages are free. Takes no lock, so it may be a moment out of date.
uint32_t freelist_length(void);
