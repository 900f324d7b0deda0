// rtc.c: the time of day. The clock chip is read once, and the ticks count on from there.
#include "kernel/dev/rtc.h"

#include "kernel/arch/x86.h"
#include "kernel/dev/timer.h"
#include "kernel/param.h"

static uint32_t boot_time;

// A register of the chip holds two decimal digits.
static uint32_t
cmos(uint8_t reg)
{
  outb(0x70, reg);
  uint8_t digits = inb(0x71);
  return digits / 16 * 10 + digits % 16;
}

static uint32_t
read_clock(void)
{
  // Let years start in March, which puts the leap day last, and count them from 1968.
  uint32_t months = (cmos(9) + 32) * 12 + cmos(8) - 3;
  uint32_t days = months / 12 * 1461 / 4 + (months % 12 * 153 + 2) / 5 + cmos(7) - 1;
  days -= 671;  // from March 1968 to January 1970
  return ((days * 24 + cmos(4)) * 60 + cmos(2)) * 60 + cmos(0);
}

void
rtc_init(void)
{
  do
    boot_time = read_clock();
  while(boot_time != read_clock());  // it ticked between two registers
}

uint32_t
rtc_now(void)
{
  return boot_time + __atomic_load_n(&ticks, __ATOMIC_RELAXED) / HZ;
}
