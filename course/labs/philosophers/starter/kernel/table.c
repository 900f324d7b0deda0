// table.c: table manners that work nearly every time. table.h says what each function must do.
#include "table.h"

void
table_init(UNUSED struct table *table)
{
}

void
pick_up(struct table *table, int seat)
{
  acquiresleep(&table->forks[seat]);
  acquiresleep(&table->forks[(seat + 1) % table->seats]);
}

void
put_down(struct table *table, int seat)
{
  releasesleep(&table->forks[seat]);
  releasesleep(&table->forks[(seat + 1) % table->seats]);
}

void
pick_up_many(UNUSED struct table *table, UNUSED const int wanted[], UNUSED int count)
{
  // TODO
}

void
put_down_many(UNUSED struct table *table, UNUSED const int wanted[], UNUSED int count)
{
  // TODO
}
