// scenarios.h: finding and running the scenarios that are linked into the kernel.
#pragma once

// Run one as the first task, and power off when it ends. NULL only lists them for the runner.
void scenario_boot(const char *name);

// Run one from a process and wait for it: 0, -ENOENT, -EAGAIN or -EINTR.
int scenario_run(const char *name);

void scenario_print_all(void);
