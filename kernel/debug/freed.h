// freed.h: catching uses of freed pages. Call these inside stop_world().
#pragma once

#include "kernel/debug/exception.h"

// If the exception was an access to a freed page, report that and do not return.
void freed_report_fault(const struct exception *e);

// The same for any freed page that has been written to unnoticed.
void freed_check_all(void *unused);
