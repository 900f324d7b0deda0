// types.h: xv6's short names for types. The headers in this folder let a program that was written
// for xv6 compile as it is. They declare little that xv6 does not, to leave other names free.
#pragma once

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint, pde_t;
