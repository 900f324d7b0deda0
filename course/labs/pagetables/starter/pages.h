// pages.h: what the kernel and programs agree on. README.md says what the calls do.
#pragma once

enum { PROT_NONE = 0, PROT_READ = 1, PROT_WRITE = 2 };

int vmprint(char *buffer, int size);
int mprotect(void *start, unsigned length, int protection);
