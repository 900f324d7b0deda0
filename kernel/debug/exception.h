// exception.h: a CPU exception in words, such as "write to NULL+8".
#pragma once

#include <stdint.h>

#include "lib/format.h"

#define EXCEPTION_TEXT_SIZE 96

struct exception {
  uint32_t trapno, error_code;
  uint32_t address;  // of a page fault
  uint32_t pc;
};

void exception_describe(const struct exception *e, char text[EXCEPTION_TEXT_SIZE]);

// Any trap by its number alone, such as "page fault" or "timer interrupt".
void format_trap_name(struct sink *out, uint32_t trapno);
