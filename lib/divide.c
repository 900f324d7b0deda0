// divide.c: 64-bit division, which i386 compilers leave to a library. Having our own means
// that no toolchain needs a 32-bit libgcc, and that a trace through it has source lines.
#include <stddef.h>
#include <stdint.h>

#if !__STDC_HOSTED__

uint64_t
__udivmoddi4(uint64_t dividend, uint64_t divisor, uint64_t *remainder)
{
  uint64_t quotient = 0;
  if(divisor >> 32 == 0) {
    // Long division with two 32-bit digits. A zero divisor traps here, as it should.
    uint32_t small = (uint32_t)divisor, high = (uint32_t)(dividend >> 32), low, rest;
    __asm__("divl %4"
            : "=a"(low), "=d"(rest)
            : "0"((uint32_t)dividend), "1"(high % small), "rm"(small));
    quotient = (uint64_t)(high / small) << 32 | low;
    dividend = rest;
  } else {
    for(int shift = __builtin_clz((uint32_t)(divisor >> 32)); shift >= 0; shift--) {
      if(dividend >= divisor << shift) {
        dividend -= divisor << shift;
        quotient |= 1ULL << shift;
      }
    }
  }
  if(remainder)
    *remainder = dividend;
  return quotient;
}

static uint64_t
negate_if(int negative, uint64_t n)
{
  return negative ? -n : n;
}

int64_t
__divmoddi4(int64_t dividend, int64_t divisor, int64_t *remainder)
{
  uint64_t rest;
  uint64_t quotient =
      __udivmoddi4(negate_if(dividend < 0, dividend), negate_if(divisor < 0, divisor), &rest);
  if(remainder)
    *remainder = (int64_t)negate_if(dividend < 0, rest);
  return (int64_t)negate_if((dividend < 0) != (divisor < 0), quotient);
}

uint64_t
__udivdi3(uint64_t dividend, uint64_t divisor)
{
  return __udivmoddi4(dividend, divisor, NULL);
}

uint64_t
__umoddi3(uint64_t dividend, uint64_t divisor)
{
  uint64_t remainder;
  __udivmoddi4(dividend, divisor, &remainder);
  return remainder;
}

int64_t
__divdi3(int64_t dividend, int64_t divisor)
{
  return __divmoddi4(dividend, divisor, NULL);
}

int64_t
__moddi3(int64_t dividend, int64_t divisor)
{
  int64_t remainder;
  __divmoddi4(dividend, divisor, &remainder);
  return remainder;
}

#endif
