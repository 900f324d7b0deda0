// clocks.h: vector clocks, which say what happened before what.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Actors whose ids are this far apart share a place. That can hide a race but not invent one.
enum { CLOCK_WIDTH = 64 };

struct actor;

// For each actor, the last of its epochs that the clock's owner comes after. An actor begins a
// new epoch whenever it lets another come after it.
struct clock {
  uint32_t epochs[CLOCK_WIDTH];
};

void clock_start(struct actor *a);
uint32_t clock_epoch(const struct actor *a);

// Does a come after what the actor with this id did in this epoch?
bool clock_is_after(const struct actor *a, int id, uint32_t epoch);

// Make to come after all that from does.
void clock_join(struct clock *to, const struct clock *from);

// Make to come after all that a has done so far.
void clock_publish(struct actor *a, struct clock *to);

// The same for another actor.
void clock_order(struct actor *first, struct actor *then);
