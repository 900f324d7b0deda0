// print.c: a script's printf, and the buffer that keeps one handler's output in one piece.
#include "lib/stap/print.h"

#include "lib/stap/ops.h"

#define MAX_WIDTH 8192
#define MAX_DUMP 1024  // bytes of one %m or %M

void
stap_flush(struct stap_context *c)
{
  if(c->output_length)
    c->script->system->write(c, 1, c->output_buffer, c->output_length);
  c->output_length = 0;
}

void
stap_write_output(struct sink *sink, const char *text, size_t length)
{
  struct stap_context *c = container_of(sink, struct stap_context, output);
  c->untidy = true;
  while(length > 0) {
    if(c->output_length == STAP_OUTPUT_SIZE)
      stap_flush(c);
    size_t n = MIN(length, STAP_OUTPUT_SIZE - c->output_length);
    memcpy(c->output_buffer + c->output_length, text, n);
    c->output_length += n;
    text += n;
    length -= n;
  }
}

void
stap_complain(struct stap_context *c, const char *fmt, ...)
{
  stap_flush(c);
  va_list args;
  va_start(args, fmt);
  size_t length = vformat_string(c->output_buffer, STAP_OUTPUT_SIZE, fmt, args);
  va_end(args);
  length = MIN(length, STAP_OUTPUT_SIZE - 1);
  if(c->output_buffer[length - 1] != '\n')
    c->output_buffer[length++] = '\n';
  c->script->system->write(c, 2, c->output_buffer, length);
}

STAP_OP(warn)
{
  stap_complain(c, "WARNING: %s", stap_string(c, insn->arg[0]));
  return NULL;
}

static const char *
parse_count(const char *fmt, int *count)
{
  *count = *fmt == '*' ? STAP_STAR : STAP_ABSENT;
  if(*fmt == '*')
    return fmt + 1;
  for(; *fmt >= '0' && *fmt <= '9'; fmt++)
    *count = MIN(MAX(*count, 0) * 10 + (*fmt - '0'), MAX_WIDTH);
  return fmt;
}

const char *
stap_parse_conversion(const char *fmt, struct stap_conversion *v)
{
  *v = (struct stap_conversion){ .precision = STAP_ABSENT, .letter = '%' };
  if(*fmt == '%')
    return fmt + 1;
  v->left = *fmt == '-';  // SystemTap takes one flag at most
  v->zeros = *fmt == '0';
  v->alternate = *fmt == '#';
  v->plus = *fmt == '+';
  v->space = *fmt == ' ';
  fmt += *fmt && strchr("-0#+ ", *fmt);
  fmt = parse_count(fmt, &v->width);
  if(*fmt == '.')
    fmt = parse_count(fmt + 1, &v->precision);
  fmt += *fmt == 'l';
  v->letter = *fmt;
  return v->letter && strchr("diuoxXpcsbmM", v->letter) ? fmt + 1 : NULL;
}

static void
repeat(struct sink *sink, char c, int count)
{
  char run[32];
  for(; count > 0; count -= (int)sizeof(run))
    sink->write(sink, memset(run, c, sizeof(run)), MIN((size_t)count, sizeof(run)));
}

static void
write_padded(struct sink *sink, const struct stap_conversion *v, const char *text, int length)
{
  repeat(sink, ' ', v->left ? 0 : v->width - length);
  sink->write(sink, text, length);
  repeat(sink, ' ', v->left ? v->width - length : 0);
}

static void
write_integer(struct sink *sink, const struct stap_conversion *v, int64_t number)
{
  const char *prefix = "", *fmt = "%llu";
  unsigned long long magnitude = number;
  if(v->letter == 'd' || v->letter == 'i') {
    prefix = number < 0 ? "-" : v->plus ? "+" : v->space ? " " : "";
    magnitude = number < 0 ? -magnitude : magnitude;
  } else if(v->letter == 'o') {
    prefix = v->alternate ? "0" : "";
    fmt = "%llo";
  } else if(v->letter != 'u') {
    prefix = !v->alternate && v->letter != 'p' ? "" : v->letter == 'X' ? "0X" : "0x";
    fmt = v->letter == 'X' ? "%llX" : "%llx";
  }
  char digits[24];
  int length = (int)format_string(digits, sizeof(digits), fmt, magnitude);
  int padding = v->width - (int)strlen(prefix) - MAX(length, v->precision);
  repeat(sink, ' ', v->left || v->zeros ? 0 : padding);
  sink->write(sink, prefix, strlen(prefix));
  repeat(sink, '0', !v->left && v->zeros ? padding : 0);
  repeat(sink, '0', v->precision - length);
  sink->write(sink, digits, length);
  repeat(sink, ' ', v->left ? padding : 0);
}

// %#c writes what is not printable as a C escape.
static void
write_character(struct sink *sink, const struct stap_conversion *v, uint8_t c)
{
  static const char plain[] = "\a\b\f\n\r\t\v'\\", escaped[] = "abfnrtv'\\";
  const char *known = c ? strchr(plain, c) : NULL;
  char text[8] = { (char)c };
  size_t length = 1;
  if(v->alternate && known)
    length = format_string(text, sizeof(text), "\\%c", escaped[known - plain]);
  else if(v->alternate && (c < ' ' || c > '~'))
    length = format_string(text, sizeof(text), "\\%03o", c);
  write_padded(sink, v, text, (int)length);
}

static bool
is_size(int n)
{
  return n == 1 || n == 2 || n == 4 || n == 8;
}

// The low bytes of the number, padded with NULs.
static void
write_binary(struct sink *sink, const struct stap_conversion *v, int64_t number)
{
  int size = is_size(v->precision) ? v->precision : is_size(v->width) ? v->width : 8;
  int padding = v->width - size;
  repeat(sink, '\0', v->left ? 0 : padding);
  sink->write(sink, (const char *)&number, size);
  repeat(sink, '\0', v->left ? padding : 0);
}

static bool
write_memory(struct stap_context *c, struct sink *sink, const struct stap_conversion *v,
             uint64_t address)
{
  int size = MIN(MAX(v->precision, 1), MAX_DUMP);
  int padding = v->width - (v->letter == 'M' ? 2 * size : size);
  repeat(sink, ' ', v->left ? 0 : padding);
  for(int n = 0; n < size; n++) {
    uint8_t byte;
    if(!c->script->system->read(c, &byte, address + n, 1, v->alternate))
      return false;
    format(sink, v->letter == 'M' ? "%02x" : "%c", byte);
  }
  repeat(sink, ' ', v->left ? padding : 0);
  return true;
}

struct arguments {
  struct stap_context *c;
  const uint32_t *next, *end;
  bool wrong;  // the compiler checks formats, but the verifier does not
};

static uint32_t
take(struct arguments *args, enum stap_type type)
{
  args->wrong |= args->next == args->end || stap_operand_type(*args->next) != type;
  return args->wrong ? 0 : *args->next++;
}

static int64_t
take_long(struct arguments *args)
{
  uint32_t operand = take(args, STAP_LONG);
  return operand ? stap_long(args->c, operand) : 0;
}

static void
take_stars(struct arguments *args, struct stap_conversion *v)
{
  if(v->width == STAP_STAR) {
    int64_t width = take_long(args);
    v->left |= width < 0;
    v->width = (int)MIN(width < 0 ? -(uint64_t)width : (uint64_t)width, MAX_WIDTH);
  }
  if(v->precision == STAP_STAR) {
    int64_t precision = take_long(args);
    v->precision = (int)MIN(MAX(precision, 0), MAX_WIDTH);
  }
}

STAP_OP(print)
{
  uint32_t first = insn->op == STAP_OP_SPRINT, result = first ? insn->arg[0] : 0;
  struct arguments args = { c, &insn->arg[first + 1], &insn->arg[insn->count], false };
  struct string_sink string;
  struct sink *sink = stap_open_text(c, result, &string);
  if(STAP_KIND(insn->arg[first]) != STAP_TEXT)
    return stap_fail(c, insn, "bad format");
  for(const char *fmt = stap_string(c, insn->arg[first]); *fmt;) {
    if(*fmt != '%') {
      const char *percent = strchr(fmt, '%');
      size_t length = percent ? (size_t)(percent - fmt) : strlen(fmt);
      sink->write(sink, fmt, length);
      fmt += length;
      continue;
    }
    struct stap_conversion v;
    fmt = stap_parse_conversion(fmt + 1, &v);
    take_stars(&args, &v);
    uint32_t operand = v.letter == '%' ? 0 : take(&args, v.letter == 's' ? STAP_STRING : STAP_LONG);
    if(!fmt || args.wrong)
      return stap_fail(c, insn, "bad format");
    if(v.letter == '%') {
      sink->write(sink, "%", 1);
    } else if(v.letter == 's') {
      const char *s = stap_string(c, operand);
      write_padded(sink, &v, s, (int)strnlen(s, v.precision < 0 ? INT32_MAX : v.precision));
    } else if(v.letter == 'c') {
      write_character(sink, &v, stap_long(c, operand));
    } else if(v.letter == 'b') {
      write_binary(sink, &v, stap_long(c, operand));
    } else if(v.letter != 'm' && v.letter != 'M') {
      write_integer(sink, &v, stap_long(c, operand));
    } else if(!write_memory(c, sink, &v, stap_long(c, operand))) {
      return stap_fail(c, insn, "read fault at 0x%llx", (unsigned long long)stap_long(c, operand));
    }
  }
  stap_close_text(c, result);
  return NULL;
}
