// console.h: the console's system calls. This file is for assembly too.
#pragma once

#define SYS_readkey 95        // (): the next byte typed, with no echo and no editing
#define SYS_setforeground 96  // (int group): who gets the input and Ctrl-C
#define SYS_isatty 97         // (fd): 1 for the console, else 0
