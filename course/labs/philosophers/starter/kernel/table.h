// table.h: a round table. Seat s eats with forks s and (s + 1) % seats.
#pragma once

#include "kernel/scenario.h"

#define MAX_SEATS 12

struct table {
  int seats;  // at least 2
  struct sleeplock forks[MAX_SEATS];
};

// Called once, after seats and forks are ready and before anyone eats.
void table_init(struct table *table);

// Return holding the seat's two forks, and give them back.
void pick_up(struct table *table, int seat);
void put_down(struct table *table, int seat);

// The same for a guest who wants any forks: count different numbers, in no special order.
void pick_up_many(struct table *table, const int wanted[], int count);
void put_down_many(struct table *table, const int wanted[], int count);
