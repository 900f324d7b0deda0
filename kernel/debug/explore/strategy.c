// strategy.c: each seed picks one of four strategies, and drives its random choices.
//
// BY_PRIORITY is probabilistic concurrency testing (Burckhardt and others, ASPLOS 2010). Actors get
// random priorities and the highest runs. At d-1 steps, picked at random from the k that a run has,
// the running actor drops below all that have not. A bug that needs d orderings among n actors
// shows with probability at least 1/(n k^(d-1)).
// BY_PLACE counts only the first two visits to each place in the code as steps, which finds a
// window that a long run passes through only once.
// BY_CHANCE switches at any step, with fixed odds.
// BY_LOT gives all the same chance at each step. Seeds in a row share out the first few choices
// among them, so that a small scenario has all its orders tried and none is left to luck.
#include "kernel/debug/explore/strategy.h"

#include "kernel/debug/explore/search.h"

enum { MAX_DROPS = 5, FEWEST_CHOICES = 4, SHARED_LOTS = 12, MAX_ERRANDS = 32, STUBBORNNESS = 256 };

// A priority is one of these plus less than BAND, and is 0 until the actor needs one.
enum { BAND = 1 << 28, WAITING = BAND, DROPPED = 2 * BAND, FRESH = 3 * BAND, FAVOURED = 4 * BAND };

static enum { BY_PRIORITY, BY_PLACE, BY_CHANCE, BY_LOT } method;
static enum weight lightest;  // points below this weight are passed by
static bool lines_up;         // every actor is first brought to a point, and no choice spent on it
static bool stubborn;         // waiting actors seldom give way
static uint32_t state, odds, errands;
static uint8_t visits[4096];  // by a hash of the place
static uint32_t early_visits;
static uint32_t lot, lots_drawn;  // a fraction of 2^32, whose digits are the choices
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

#define RANDOM_OF(table) (table)[random_below(NELEM(table))]

// Numbers in a row, with their bits reversed, are spread evenly over the whole range.
static uint32_t
spread(uint32_t n)
{
  uint32_t reversed = 0;
  for(int bit = 0; bit < 32; bit++, n >>= 1)
    reversed = reversed << 1 | (n & 1);
  return reversed;
}

void
strategy_start(uint32_t seed, const struct survey *plain)
{
  static const uint8_t methods[] = { BY_LOT,      BY_PRIORITY, BY_CHANCE, BY_LOT,
                                     BY_PRIORITY, BY_PLACE,    BY_LOT,    BY_PRIORITY };
  static const uint8_t weights[] = { MINOR, MEDIUM, MEDIUM, MAJOR };
  static const uint8_t weights_for_races[] = { MINOR, MINOR, MEDIUM };  // if they go unreported
  static const uint8_t drop_counts[] = { 0, 1, 1, 2, 2, 3, 3, 4, MAX_DROPS };
  static const uint8_t switch_odds[] = { 2, 2, 3, 4, 8, 32 };
  state = mix(seed);
  method = methods[seed % NELEM(methods)];
  lightest = search->finds_races ? RANDOM_OF(weights) : RANDOM_OF(weights_for_races);
  lines_up = method == BY_LOT || random_below(2);

  odds = RANDOM_OF(switch_odds);
  stubborn = method == BY_PLACE || method == BY_PRIORITY ? random_below(2) : false;

  if(method == BY_LOT) {  // of its three seeds in each eight, two share the major points
    uint32_t round = seed / NELEM(methods), which = seed % NELEM(methods) / 3;
    lightest = which < 2 ? MAJOR : search->finds_races ? MEDIUM : MINOR;
    lot = spread(which < 2 ? 2 * round + which : round) ^ random_below(1 << 22);
  }

  // Other schedules have more choices than the plain one, as more actors are ready at once.
  uint32_t k = MAX(plain->choices[lightest], FEWEST_CHOICES);
  k += random_below(k + 1);
  if(method == BY_PLACE) {
    uint32_t places = 8U << random_below(6);
    k = MIN(k, places);
  }
  ndrops = method == BY_PLACE ? 1 + random_below(2) : RANDOM_OF(drop_counts);
  for(uint32_t i = 0; i < ndrops; i++)
    drops[i] = 1 + random_below(k);
}

uint32_t
place_of(const struct actor *a)
{
  uint32_t pcs[NCALLERS], hash = a->id;
  getcallerpcs((void *)a->frame, pcs);
  for(int i = 0; i < NCALLERS; i++)
    hash = mix(hash + pcs[i]);
  return hash;
}

static bool
drops_here(const struct actor *a)
{
  uint32_t step = control.survey.choices[lightest];
  if(method == BY_PLACE) {
    uint8_t *count = &visits[place_of(a) % NELEM(visits)];
    if(*count == 2)
      return false;
    ++*count;
    step = ++early_visits;
  }
  for(uint32_t i = 0; i < ndrops; i++)
    if(drops[i] == step)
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

static uint32_t
draw_below(uint32_t limit)
{
  if(method != BY_LOT || lots_drawn >= SHARED_LOTS)
    return random_below(limit);
  uint64_t scaled = (uint64_t)lot * limit;
  lot = scaled;
  lots_drawn += limit > 1;
  return scaled >> 32;
}

// excluded is one of them, or NULL.
static struct actor *
any_but(const struct actor *excluded, const struct candidates *among)
{
  struct actor *a = among->actors[draw_below(among->count - (excluded != NULL))];
  return a == excluded ? among->actors[among->count - 1] : a;
}

// One that has yet to reach a point: a new task, a woken one, or the clock that would wake one.
static struct actor *
straggler(const struct candidates *among)
{
  for(int i = among->count - 1; i >= 0 && errands < MAX_ERRANDS; i--) {
    if(among->actors[i]->stands_at == MINOR && lightest > MINOR) {
      errands++;
      return among->actors[i];
    }
  }
  errands = 0;
  return NULL;
}

struct actor *
strategy_choice(struct actor *last, bool can_go_on, const struct candidates *among,
                enum weight weight)
{
  if(weight < lightest)
    return last;
  // What looks like waiting may be only a delay, so now and then the actor goes on all the same.
  bool gives_way = can_go_on && last->waiting &&
                   (stubborn ? random_below(STUBBORNNESS) == 0 : random_below(4) != 0);
  if(gives_way)
    last->priority = --lowest;
  else if(can_go_on && last->inside && drops_here(last))
    last->priority = random_below(2) ? --lowest : DROPPED + random_below(BAND);

  struct actor *late = lines_up ? straggler(among) : NULL;
  if(late)
    return late;
  if(method == BY_PRIORITY || method == BY_PLACE)
    return highest_priority(among);
  if(method == BY_LOT || !can_go_on)
    return any_but(gives_way ? last : NULL, among);
  return gives_way || random_below(odds) == 0 ? any_but(last, among) : last;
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
