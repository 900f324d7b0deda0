// stat.h: where Unix programs look for stat().
#pragma once

#include <unistd.h>
