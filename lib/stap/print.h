// print.h: the formats of a script's printf. They differ from C's, so lib/format.h will not do:
// every integer has 64 bits, %#x of zero is 0x0, and %b, %m and %M show memory.
#pragma once

#include <stdbool.h>

#define STAP_ABSENT (-1)
#define STAP_STAR (-2)  // an argument gives the number

struct stap_conversion {
  bool left, zeros, alternate, plus, space;
  int width, precision;
  char letter;
};

// fmt points just past a '%'. Returns the text after the conversion, or NULL if it is none.
const char *stap_parse_conversion(const char *fmt, struct stap_conversion *conversion);
