// json.h: writes JSON to a sink as it goes, with no buffer.
//
// key names the value inside an object, and is NULL inside an array or at the top.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/format.h"

#define JSON_MAX_DEPTH 8

struct json {
  struct sink text;  // what is written here goes, escaped, into the open string
  struct sink *out;
  int depth;
  char closers[JSON_MAX_DEPTH];  // what will end each open object, array or string
  bool needs_comma;
};

void json_init(struct json *json, struct sink *out);

void json_open_object(struct json *json, const char *key);
void json_open_array(struct json *json, const char *key);
struct sink *json_open_string(struct json *json, const char *key);

// Close the innermost of those, or all that were opened since json->depth was depth.
void json_close(struct json *json);
void json_close_to(struct json *json, int depth);

void json_string(struct json *json, const char *key, const char *value);
void json_number(struct json *json, const char *key, int64_t value);
void json_bool(struct json *json, const char *key, bool value);
