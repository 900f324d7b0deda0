// edit.h: reading a line from the console, with editing and history.
#pragma once

// The line with its newline, which lasts until the next call. NULL after Ctrl-D on an empty line,
// or after Ctrl-C, which leaves `interrupted` set.
const char *edit_line(const char *prompt);

void print_history(void);
