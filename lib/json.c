// json.c: a JSON writer. Bytes above 127 pass through, so text in UTF-8 stays as it is.
#include "lib/json.h"

#include "lib/string.h"

static void
write_escaped(struct sink *sink, const char *text, size_t length)
{
  struct sink *out = ((struct json *)sink)->out;
  for(const char *c = text; c < text + length; c++) {
    if(*c == '"' || *c == '\\')
      format(out, "\\%c", *c);
    else if((uint8_t)*c < ' ')
      format(out, "\\u%04x", *c);
    else
      out->write(out, c, 1);
  }
}

void
json_init(struct json *json, struct sink *out)
{
  *json = (struct json){ .text = { write_escaped }, .out = out };
}

static void
begin_value(struct json *json, const char *key)
{
  if(json->needs_comma)
    format(json->out, ",");
  if(key)
    format(json->out, "\"%s\":", key);
  json->needs_comma = true;
}

static void
open(struct json *json, const char *key, char opener, char closer)
{
  if(json->depth == JSON_MAX_DEPTH)
    __builtin_trap();  // nesting comes from the code, never from its input
  begin_value(json, key);
  json->out->write(json->out, &opener, 1);
  json->closers[json->depth++] = closer;
  json->needs_comma = false;
}

void
json_open_object(struct json *json, const char *key)
{
  open(json, key, '{', '}');
}

void
json_open_array(struct json *json, const char *key)
{
  open(json, key, '[', ']');
}

struct sink *
json_open_string(struct json *json, const char *key)
{
  open(json, key, '"', '"');
  return &json->text;
}

void
json_close(struct json *json)
{
  json_close_to(json, json->depth - 1);
}

void
json_close_to(struct json *json, int depth)
{
  while(json->depth > MAX(depth, 0)) {
    json->out->write(json->out, &json->closers[--json->depth], 1);
    json->needs_comma = true;
  }
}

void
json_string(struct json *json, const char *key, const char *value)
{
  write_escaped(json_open_string(json, key), value, strlen(value));
  json_close(json);
}

void
json_number(struct json *json, const char *key, int64_t value)
{
  begin_value(json, key);
  format(json->out, "%lld", (long long)value);
}

void
json_bool(struct json *json, const char *key, bool value)
{
  begin_value(json, key);
  format(json->out, value ? "true" : "false");
}
