// errno.h: why the last call failed.
#pragma once

#include "lib/abi/errno.h"

extern int errno;
