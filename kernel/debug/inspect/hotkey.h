// hotkey.h: Ctrl-T and the serial break, which stop the kernel at the monitor.
#pragma once

#include "lib/dwarf/machine.h"

// For the NMI handler. deaf says that this CPU is not taking the console's interrupts.
void hotkey_poll(const struct dwarf_regs *where, bool deaf);
