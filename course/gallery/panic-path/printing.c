// The code that reports a failure can fail too. Each of these leaves xv6 silent, or buries its
// message. Here the report comes out whole, and last.
#include "kernel/scenario.h"

struct user {
  int id;
  char name[16];
};

static struct user *volatile current_user;  // nobody has logged in

SCENARIO(panic_while_printing, "faults inside cprintf, which holds the console's lock")
{
  cprintf("welcome back, %s\n", current_user->name);  // prints a name
}

SCENARIO(panic_inside_panic, "faults while panic formats its message")
{
  panic("%s has no home folder", current_user->name);  // panics with a name
}

static int lines_logged;

static void
log_for_ever(void *unused UNUSED)
{
  for(;;)
    cprintf("all is well (%d)\n", __atomic_add_fetch(&lines_logged, 1, __ATOMIC_SEQ_CST));
}

SCENARIO(panic_amid_noise, "panics while another thread prints as fast as it can")
{
  kthread_create("logger", log_for_ever, NULL);
  while(__atomic_load_n(&lines_logged, __ATOMIC_SEQ_CST) < 5)
    yield();
  panic("all is not well");  // panics amid the noise
}
