// traps.h: T_SYSCALL, for xv6 programs.
#pragma once

#include "lib/abi/syscall.h"
