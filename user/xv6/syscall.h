// syscall.h: system call numbers, for xv6 programs.
#pragma once

#include "lib/abi/syscall.h"
