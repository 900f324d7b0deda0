// freestanding.h: comes before every source of a --with program. Those are compiled as hosted C,
// so that reaching the end of main() returns 0, but must not get the host's headers.
#pragma once
#pragma GCC system_header

#undef __STDC_HOSTED__
#define __STDC_HOSTED__ 0
