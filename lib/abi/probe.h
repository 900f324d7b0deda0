// probe.h: what stap asks of SYS_probe_run.
#pragma once

#include <stdint.h>

#define PROBE_BUFFER_SIZE 4096

struct probe_request {
  uint32_t image, size;  // the compiled script (lib/stap/bytecode.h)
  uint32_t buffer;  // PROBE_BUFFER_SIZE bytes that output passes through, to descriptors 1 and 2
  int target;       // what target() gives
  int gate;         // or -1. It gets a byte once all is armed; the target's end then ends the run
  int seconds;      // or 0 for no limit
};
