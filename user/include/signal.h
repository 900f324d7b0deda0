// signal.h: sending, catching and blocking signals. A handler stays set after it has run, and a
// call that it interrupted fails with EINTR.
#pragma once

#include "lib/abi/signal.h"

typedef int sig_atomic_t;
typedef void (*sighandler_t)(int);

#define SIG_ERR ((sighandler_t)-1)

// pid may also be 0 for the caller's group, or -group.
int kill(int pid, int number);
int raise(int number);

// The library supplies sa_restorer.
int sigaction(int number, const struct sigaction *action, struct sigaction *old);
sighandler_t signal(int number, sighandler_t handler);

int sigprocmask(int how, const sigset_t *set, sigset_t *old);
int sigsuspend(const sigset_t *blocked);
int pause(void);

#define sigemptyset(set) (*(set) = 0)
#define sigfillset(set) (*(set) = ~0U)
#define sigaddset(set, number) (*(set) |= SIGBIT(number))
#define sigdelset(set, number) (*(set) &= ~SIGBIT(number))
#define sigismember(set, number) ((*(set)&SIGBIT(number)) != 0)

// "INT" for SIGINT, and so on. NULL for a signal with no name.
const char *signal_name(int number);
