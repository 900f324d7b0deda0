// lottery.h: tickets. A new task starts with as many as the task that made it, and the first
// with 1.
#pragma once

#define MAX_TICKETS 100000

// Give the running task n tickets and return 0. Unless n is 1 to MAX_TICKETS, only return -1.
int settickets(int n);

// How many the running task has.
int gettickets(void);
