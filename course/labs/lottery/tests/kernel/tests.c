// tests.c: the tests of the lab "lottery". The grader uses its own copy.
// Each yield is a draw. The margins are over five standard deviations, so luck plays no part.
#include "check.h"
#include "lottery.h"

static void
expect_tickets(void *count)
{
  check(gettickets() == (int)count, "a new thread has %d tickets, and its maker had %d",
        gettickets(), (int)count);
  settickets(99);
}

SCENARIO(lottery_tickets, "tickets are set, refused and inherited")
{
  check(gettickets() == 1, "the first task has %d tickets, not 1", gettickets());
  check(settickets(7) == 0 && gettickets() == 7, "settickets(7) did not work");
  check(settickets(0) == -1 && settickets(-3) == -1 && settickets(MAX_TICKETS + 1) == -1,
        "settickets took a number outside 1 to MAX_TICKETS");
  yield();
  check(gettickets() == 7, "the task had 7 tickets, and now has %d", gettickets());
  for(int n = 1; n <= NPROC + 8; n++) {  // so many that slots are used again
    settickets(n);
    kthread_join(kthread_create("heir", expect_tickets, (void *)n));
  }
}

enum { DRAWS = 6000, MARGIN = 220, PLAYERS = 3 };

static struct {
  const int *tickets;
  volatile int ready;
  int draws, wins[PLAYERS], last_winner, repeats;
} game;

static void
play(void *number)
{
  int me = (int)number;
  settickets(game.tickets[me]);
  __atomic_add_fetch(&game.ready, 1, __ATOMIC_RELAXED);
  for(bool over = false; !over;) {
    yield();
    pushcli();  // which is a lock, with one CPU
    if(game.ready == PLAYERS && game.draws < DRAWS) {
      game.draws++;
      game.wins[me]++;
      game.repeats += game.last_winner == me;
      game.last_winner = me;
    }
    over = game.draws == DRAWS;
    popcli();
  }
}

// The players start with the first one's tickets, so that none waits long for its first turn.
static void
hold_draws(const int tickets[PLAYERS])
{
  check(ncpu == 1, "this test needs --cpus 1");
  memset(&game, 0, sizeof(game));
  game.tickets = tickets;
  settickets(tickets[0]);
  run_threads("player", PLAYERS, play);
  int total = tickets[0] + tickets[1] + tickets[2];
  for(int i = 0; i < PLAYERS; i++) {
    int fair = (int)((int64_t)DRAWS * tickets[i] / total);
    cprintf("%6d of %6d tickets won %4d of %d draws\n", tickets[i], total, game.wins[i], DRAWS);
    check(game.wins[i] > fair - MARGIN && game.wins[i] < fair + MARGIN,
          "%d of %d tickets won %d draws, and should win about %d", tickets[i], total, game.wins[i],
          fair);
  }
}

SCENARIO(lottery_shares, "each task's share of the draws is its share of the tickets")
{
  hold_draws((int[]){ 1, 2, 3 });
  hold_draws((int[]){ MAX_TICKETS, MAX_TICKETS / 10, MAX_TICKETS / 2 });
}

SCENARIO(lottery_chance, "a draw does not depend on the last one")
{
  hold_draws((int[]){ 1, 1, 1 });
  check(game.repeats > DRAWS / 3 - MARGIN && game.repeats < DRAWS / 3 + MARGIN,
        "the last winner won again in %d of %d draws; by chance it would be a third", game.repeats,
        DRAWS);
}

static void
change_and_nap(void *number)
{
  for(int round = 1; round <= 100; round++) {
    int n = round * ((int)number + 1);
    settickets(n);
    if(round % 50 == 0)
      sleep_ticks(2);
    yield();
    check(gettickets() == n, "the task had %d tickets, and now has %d", n, gettickets());
  }
}

SCENARIO(lottery_crowd, "tasks sleep and change their tickets, on several CPUs")
{
  run_threads("player", 8, change_and_nap);
  sleep_ticks(2);  // and now nobody is runnable
}
