// wait.h: where Unix programs look for wait() and its statuses.
#pragma once

#include <unistd.h>
