// types.h: where Unix programs look for pid_t and its kin.
#pragma once

#include <unistd.h>
