// keyboard.c: turns the PS/2 controller's scan codes (set 1) into the bytes that a terminal sends.
#include "kernel/dev/keyboard.h"

#include "kernel/arch/x86.h"

enum { DATA = 0x60, STATUS = 0x64 };
enum { HAS_DATA = 0x01, FROM_MOUSE = 0x20, ABSENT = 0xff };
enum { RELEASED = 0x80, EXTENDED = 0xe0 };  // a bit of a code, and a prefix to one
enum { CONTROL = 0x1d, LEFT_SHIFT = 0x2a, RIGHT_SHIFT = 0x36, CAPS_LOCK = 0x3a, KEYPAD = 0x47 };

// By scan code, which goes row by row.
static const char plain[] =
    "\0\0331234567890-=\b\tqwertyuiop[]\n\0asdfghjkl;'`\0\\zxcvbnm,./\0*\0 ";
static const char shifted[] =
    "\0\033!@#$%^&*()_+\b\tQWERTYUIOP{}\n\0ASDFGHJKL:\"~\0|ZXCVBNM<>?\0*\0 ";
static const char keypad[] = "789-456+1230.";

// The keys that share the keypad's codes, after the prefix. Each sequence follows an ESC.
static const char *const sequences[sizeof(keypad)] = {
  [0] = "[H", [1] = "[A", [4] = "[D", [6] = "[C", [8] = "[F", [9] = "[B", [12] = "[3~",
};

static bool down[2][RELEASED];  // by whether the code is extended, and the code
static bool caps_lock, after_prefix;
static const char *unsent = "";

// The byte for a key that has just been pressed, or 0.
static char
translate(uint8_t code, bool extended)
{
  if(code >= KEYPAD && code < KEYPAD + sizeof(keypad)) {
    if(!extended)
      return keypad[code - KEYPAD];
    unsent = sequences[code - KEYPAD] ? sequences[code - KEYPAD] : "";
    return *unsent ? '\033' : 0;
  }
  if(code >= sizeof(plain) || (extended && plain[code] != '\n' && plain[code] != '/'))
    return 0;
  bool letter = plain[code] >= 'a' && plain[code] <= 'z';
  bool shift = down[false][LEFT_SHIFT] || down[false][RIGHT_SHIFT];
  char c = shift != (letter && caps_lock) ? shifted[code] : plain[code];
  return (down[false][CONTROL] || down[true][CONTROL]) && c >= '@' ? c & 0x1f : c;
}

static char
take_code(uint8_t code)
{
  bool extended = after_prefix, pressed = !(code & RELEASED);
  after_prefix = code == EXTENDED;
  code &= ~RELEASED;
  caps_lock ^= code == CAPS_LOCK && pressed && !down[extended][code];
  down[extended][code] = pressed;
  return pressed ? translate(code, extended) : 0;
}

int
keyboard_getc(void)
{
  if(*unsent)
    return *unsent++;
  for(uint8_t status; (status = inb(STATUS)) != ABSENT && status & HAS_DATA;) {
    uint8_t code = inb(DATA);
    char c = status & FROM_MOUSE ? 0 : take_code(code);
    if(c)
      return c;
  }
  return -1;
}
