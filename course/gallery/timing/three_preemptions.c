// three_preemptions.c: a reader with no lock takes a pair of numbers, and checks that no update is
// under way both before and after. An update that starts and ends between the two checks goes
// unseen. For the pair to be torn with the halves in this order, the reader must be stopped, then
// the writer between its stores, then the reader again. Run `clew explore three_preemptions`.
#include "kernel/scenario.h"

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_SEQ_CST)

static int low, high;  // always equal, outside an update
static int sequence;   // odd during an update

static void
writer(void *arg UNUSED)
{
  sleep_ticks(3);
  STORE(sequence, 1);
  STORE(low, 1);
  STORE(high, 1);
  STORE(sequence, 2);
}

static void
read_pair(bool compare_sequences)
{
  low = high = sequence = 0;
  struct proc *thread = kthread_create("writer", writer, NULL);
  int before = LOAD(sequence);
  int my_low = LOAD(low);
  int my_high = LOAD(high);
  int after = LOAD(sequence);

  bool trusted = before % 2 == 0 && (compare_sequences ? after == before : after % 2 == 0);
  if(trusted)
    assert(my_low <= my_high);
  kthread_join(thread);
}

SCENARIO(three_preemptions, "a reader misses an update that starts and ends while it reads")
{
  read_pair(false);
}

SCENARIO(three_preemptions_fixed, "it checks that the sequence number is the same")
{
  read_pair(true);
}
