// kmalloc.h: objects smaller than a page. Nothing here sleeps.
#pragma once

#include <stddef.h>

#define KMALLOC_MAX 2032

void kmalloc_init(void);

// Zeroed memory for at most KMALLOC_MAX bytes, or NULL if there is none.
void *kmalloc(size_t size);
void kmfree(void *object);
