// rtc.h: the time of day, for the dates of files.
#pragma once

#include <stdint.h>

// Read the battery-backed clock. Call this once, before rtc_now.
void rtc_init(void);

// Seconds since 1970 began.
uint32_t rtc_now(void);
