// tests.c: the tests of the lab "philosophers". The grader uses its own copy.
#include "check.h"
#include "table.h"

static struct table table;
static int meals;

static void
lay_table(int seats, int meals_each)
{
  static char names[MAX_SEATS][8];
  table.seats = seats;
  meals = meals_each;
  for(int i = 0; i < seats; i++) {
    format_string(names[i], sizeof(names[i]), "fork %d", i);
    initsleeplock(&table.forks[i], names[i]);
  }
  table_init(&table);
}

static void
check_hands(const int wanted[], int count)
{
  for(int fork = 0; fork < table.seats; fork++) {
    bool needed = false;
    for(int i = 0; i < count; i++)
      needed |= wanted[i] == fork;
    check(holdingsleep(&table.forks[fork]) == needed, "fork %d should %sbe held here", fork,
          needed ? "" : "not ");
  }
}

static void
philosopher(void *number)
{
  int seat = (int)number;
  for(int meal = 0; meal < meals; meal++) {
    pick_up(&table, seat);
    check_hands((int[]){ seat, (seat + 1) % table.seats }, 2);
    put_down(&table, seat);
    check_hands(NULL, 0);
  }
}

SCENARIO(dinner, "five philosophers eat")
{
  lay_table(5, 3);
  run_threads("philosopher", 5, philosopher);
  cprintf("all have eaten\n");
}

SCENARIO(tables, "philosophers eat at tables of every size")
{
  for(int seats = 2; seats <= MAX_SEATS; seats++) {
    lay_table(seats, 5);
    run_threads("philosopher", seats, philosopher);
  }
}

SCENARIO(together, "one who waits does not hold up the far side of the table")
{
  lay_table(8, 1);
  pick_up(&table, 0);
  struct proc *neighbour = kthread_create("neighbour", philosopher, (void *)1);
  check(falls_asleep(neighbour), "seat 1 must sleep while seat 0 eats");
  struct proc *opposite = kthread_create("opposite", philosopher, (void *)5);
  kthread_join(opposite);  // if that is for ever, the report shows what it waits for
  put_down(&table, 0);
  kthread_join(neighbour);
}

// The first threads are philosophers. Two guests then want runs of forks, named in opposite orders.
static void
diner(void *number)
{
  int guest = (int)number - table.seats;
  if(guest < 0) {
    philosopher(number);
    return;
  }
  for(int meal = 0; meal < meals; meal++) {
    int wanted[MAX_SEATS], count = table.seats - meal % table.seats;
    for(int i = 0; i < count; i++)
      wanted[i] = (meal + (guest ? count - i : i)) % table.seats;
    pick_up_many(&table, wanted, count);
    check_hands(wanted, count);
    put_down_many(&table, wanted, count);
    check_hands(NULL, 0);
  }
}

SCENARIO(banquet, "guests who want many forks eat with the philosophers")
{
  lay_table(6, 12);
  run_threads("diner", 6 + 2, diner);
}

SCENARIO(small_banquet, "the same, small enough to explore")
{
  lay_table(3, 1);
  run_threads("diner", 3 + 2, diner);
}
