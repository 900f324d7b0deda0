// waiting.h: a counting semaphore, and a bounded buffer. Whoever has to wait, sleeps.
#pragma once

#include "kernel/scenario.h"

struct sem {
  struct spinlock lock;  // guards count
  int count;
};

void sem_init(struct sem *s, int count);

// Wait until the count is above 0, and take one from it.
void sem_down(struct sem *s);

// Add one. Never sleeps.
void sem_up(struct sem *s);

#define SLOTS 2

// There is one buffer. Items come out in the order that they went in.
void buffer_init(void);
void buffer_put(int item);  // waits while it holds SLOTS items
int buffer_get(void);       // waits while it is empty
