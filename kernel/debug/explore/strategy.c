// strategy.c: each seed picks one of three strategies, and drives its random choices.
//
// BY_PRIORITY is probabilistic concurrency testing (Burckhardt and others, ASPLOS 2010). Actors get
// random priorities and the highest runs. At d-1 steps, picked at random from the k that a run has,
// the running actor drops below all that have not. A bug that needs d orderings among n actors
// shows with probability at least 1/(n k^(d-1)).
// BY_PLACE drops the priority at a random few places in the code instead, which finds a window
// that a long run passes through only once. BY_CHANCE switches at any step, with fixed odds.
#include "kernel/debug/explore/strategy.h"

#include "kernel/debug/explore/search.h"

enum { MAX_DROPS = 5, FEWEST_CHOICES = 4 };

// A priority is one of these plus less than BAND, and is 0 until the actor needs one.
enum { BAND = 1 << 28, WAITING = BAND, DROPPED = 2 * BAND, FRESH = 3 * BAND, FAVOURED = 4 * BAND };

static enum { BY_PRIORITY, BY_PLACE, BY_CHANCE } method;
static enum weight lightest;  // points below this weight are passed by
static uint32_t state, salt, odds;
static uint32_t drops[MAX_DROPS], ndrops;
static uint32_t lowest = WAITING + BAND, highest = FAVOURED;

uint32_t
mix(uint32_t x)
{
  x = (x ^ x >> 16) * 0x85ebca6bU;
  x = (x ^ x >> 13) * 0xc2b2ae35U;
  return x ^ x >> 16;
}

static uint32_t
random_below(uint32_t limit)
{
  state += 0x9e3779b9U;
  return mix(state) % limit;
}

void
strategy_start(uint32_t seed, const uint32_t choices[MAJOR + 1])
{
  static const uint8_t drop_counts[] = { 0, 1, 1, 2, 2, 3, 3, 4, MAX_DROPS };
  static const uint8_t switch_odds[] = { 2, 2, 2, 3, 4, 8, 32 };
  static const uint8_t methods[] = { BY_PRIORITY, BY_PRIORITY, BY_PRIORITY, BY_PRIORITY,
                                     BY_CHANCE,   BY_CHANCE,   BY_CHANCE,   BY_PLACE };
  state = mix(seed);
  method = methods[random_below(NELEM(methods))];
  lightest = random_below(search->finds_races ? 4 : 2) == 0 ? MINOR : MAJOR;
  salt = random_below(UINT32_MAX);
  odds = method == BY_PLACE ? 4U << random_below(4) : switch_odds[random_below(NELEM(switch_odds))];

  // Other schedules have more choices than the plain one, as more actors are ready at once.
  uint32_t k = MAX(choices[lightest], FEWEST_CHOICES);
  k += random_below(k + 1);
  ndrops = drop_counts[random_below(NELEM(drop_counts))];
  for(uint32_t i = 0; i < ndrops; i++)
    drops[i] = 1 + random_below(k);
}

static uint32_t
place_of(const struct actor *a)
{
  uint32_t pcs[NCALLERS], hash = salt;
  getcallerpcs((void *)a->frame, pcs);
  for(int i = 0; i < NCALLERS; i++)
    hash = mix(hash + pcs[i]);
  return hash;
}

static bool
drops_here(const struct actor *a)
{
  if(method == BY_PLACE)
    return place_of(a) % odds == 0 && random_below(2) == 0;
  for(uint32_t i = 0; i < ndrops; i++)
    if(drops[i] == control.choices[lightest])
      return true;
  return false;
}

static struct actor *
highest_priority(const struct candidates *among)
{
  struct actor *best = among->actors[0];
  for(int i = 0; i < among->count; i++) {
    struct actor *a = among->actors[i];
    if(a->priority == 0)
      a->priority = FRESH + random_below(BAND);
    if(a->priority > best->priority)
      best = a;
  }
  return best;
}

static struct actor *
any_but(const struct actor *excluded, const struct candidates *among)
{
  for(;;) {
    struct actor *a = among->actors[random_below(among->count)];
    if(a != excluded)
      return a;
  }
}

struct actor *
strategy_choice(struct actor *last, bool can_go_on, const struct candidates *among,
                enum weight weight)
{
  if(weight < lightest)
    return last;
  // What looks like waiting may not be, so now and then the actor goes on all the same.
  bool gives_way = last->waiting && random_below(4) != 0;
  if(method == BY_CHANCE) {
    if(!can_go_on)
      return any_but(NULL, among);
    return gives_way || random_below(odds) == 0 ? any_but(last, among) : last;
  }

  if(gives_way)
    last->priority = --lowest;
  else if(can_go_on && last->inside && drops_here(last))
    last->priority =
        method == BY_PLACE || random_below(2) ? --lowest : DROPPED + random_below(BAND);
  return highest_priority(among);
}

void
strategy_favour(struct actor *a)
{
  a->priority = ++highest;
}

void
strategy_interrupt_done(struct actor *a)
{
  a->priority = random_below(2) ? 0 : --lowest;
}
