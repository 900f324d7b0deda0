// monitor.h: a prompt for looking around a stopped kernel.
#pragma once

#include <stdbool.h>

// Inside stop_world(): read and run commands, until `continue` if that is allowed.
void monitor(bool can_continue);
