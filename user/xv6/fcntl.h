// fcntl.h: the flags of open, for xv6 programs.
#pragma once

#include "lib/abi/fcntl.h"
