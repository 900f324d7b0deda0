// peek.h: reading kernel memory through pointers that may be wild. No lock, and no fault.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// False, with nothing copied, unless all of it is ordinary kernel memory.
bool peek(void *dst, uint32_t address, size_t size);

// For printing with %s: s itself if it is a readable string, or else words that say it is not.
const char *checked_string(const char *s);
