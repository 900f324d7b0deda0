// plan.c: following, recording and spelling plans.
#include "kernel/debug/explore/plan.h"

#include "kernel/debug/explore/search.h"
#include "lib/string.h"

struct actor *
plan_choice(struct actor *last, const struct candidates *among, struct actor *usual)
{
  const struct plan *plan = &search->wanted;
  for(; last->plan_at < plan->count; last->plan_at++) {
    const struct departure *d = &plan->departures[last->plan_at];
    if(d->from != last->id || d->point < last->points)
      continue;
    if(d->point > last->points)
      break;
    for(int i = 0; i < among->count; i++)
      if(among->actors[i]->id == d->to)
        return among->actors[i];
    // The plan has been cut, and the one that it names cannot go. Another may unblock it.
    return usual != last ? usual : among->actors[among->actors[0] == last];
  }
  return usual;
}

void
plan_record(const struct actor *last, const struct actor *next, bool is_usual)
{
  static uint32_t handed_by, handed_at;
  struct plan *plan = &search->taken;
  if(!is_usual && plan->count++ < PLAN_MAX)
    plan->departures[plan->count - 1] =
        (struct departure){ last->id, next->id, last->points, handed_by, handed_at };
  if(next != last) {
    handed_by = last->id;
    handed_at = last->points;
  }
}

void
plan_copy(struct plan *to, const struct plan *from)
{
  to->count = from->count;
  to->placement = from->placement;
  memcpy(to->departures, from->departures, from->count * sizeof(*from->departures));
}

void
plan_format(struct sink *out, const struct plan *plan)
{
  format(out, "%u,", plan->placement);
  for(const struct departure *d = plan->departures; d < plan->departures + plan->count; d++)
    format(out, "%u,%u,%u,", d->from, d->point, d->to);
}

uint32_t
parse_number(const char **text)
{
  uint32_t n = 0;
  for(; **text >= '0' && **text <= '9'; ++*text)
    n = n * 10 + (**text - '0');
  if(**text)
    ++*text;
  return n;
}

void
plan_parse(struct plan *plan, const char *text)
{
  plan->placement = parse_number(&text);
  for(plan->count = 0; *text && plan->count < PLAN_MAX; plan->count++) {
    struct departure *d = &plan->departures[plan->count];
    d->from = parse_number(&text);
    d->point = parse_number(&text);
    d->to = parse_number(&text);
  }
}
