// overflow.h: the `stack-overflow` report. Call it inside stop_world().
#pragma once

#include "kernel/debug/exception.h"

// If the exception came of this CPU running off its stack, report that and do not return.
void overflow_report_fault(const struct exception *e);
