// table.c: everybody takes the lower-numbered fork first, so no cycle of waits can form.
#include "table.h"

void
table_init(UNUSED struct table *table)
{
}

void
pick_up(struct table *table, int seat)
{
  int left = seat, right = (seat + 1) % table->seats;
  acquiresleep(&table->forks[MIN(left, right)]);
  acquiresleep(&table->forks[MAX(left, right)]);
}

void
put_down(struct table *table, int seat)
{
  put_down_many(table, (int[]){ seat, (seat + 1) % table->seats }, 2);
}

void
pick_up_many(struct table *table, const int wanted[], int count)
{
  for(int fork = 0; fork < table->seats; fork++)
    for(int i = 0; i < count; i++)
      if(wanted[i] == fork)
        acquiresleep(&table->forks[fork]);
}

void
put_down_many(struct table *table, const int wanted[], int count)
{
  for(int i = 0; i < count; i++)
    releasesleep(&table->forks[wanted[i]]);
}
