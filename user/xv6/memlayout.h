// memlayout.h: where the kernel begins, for xv6 programs.
#pragma once

#define KERNBASE 0x80000000
