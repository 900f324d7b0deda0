// clocks.c: vector clocks.
#include "kernel/debug/explore/actor.h"

void
clock_start(struct actor *a)
{
  uint32_t epoch = clock_epoch(a);
  a->clock = (struct clock){ 0 };
  a->clock.epochs[a->id % CLOCK_WIDTH] = epoch + 1;
}

uint32_t
clock_epoch(const struct actor *a)
{
  return a->clock.epochs[a->id % CLOCK_WIDTH];
}

bool
clock_is_after(const struct actor *a, int id, uint32_t epoch)
{
  return a->clock.epochs[id % CLOCK_WIDTH] >= epoch;
}

void
clock_join(struct clock *to, const struct clock *from)
{
  int width = MIN(nactors, CLOCK_WIDTH);
  for(int i = 0; i < width; i++)
    to->epochs[i] = MAX(to->epochs[i], from->epochs[i]);
}

void
clock_publish(struct actor *a, struct clock *to)
{
  clock_join(to, &a->clock);
  a->clock.epochs[a->id % CLOCK_WIDTH]++;
}

void
clock_order(struct actor *first, struct actor *then)
{
  clock_publish(first, &then->clock);
}
