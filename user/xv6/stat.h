// stat.h: struct stat and the types of file, for xv6 programs.
#pragma once

#include "lib/abi/stat.h"
