// signal.h: signals, as the kernel and user programs both see them. Numbers are Linux's.
#pragma once

#include <stdint.h>

#define SIGHUP 1
#define SIGINT 2
#define SIGQUIT 3
#define SIGILL 4
#define SIGTRAP 5
#define SIGABRT 6
#define SIGBUS 7
#define SIGFPE 8
#define SIGKILL 9
#define SIGUSR1 10
#define SIGSEGV 11
#define SIGUSR2 12
#define SIGPIPE 13
#define SIGALRM 14
#define SIGTERM 15
#define SIGCHLD 17  // the only one that is ignored by default
#define NSIG 32

typedef uint32_t sigset_t;
#define SIGBIT(signal) (1U << (signal))

#define SIG_BLOCK 0
#define SIG_UNBLOCK 1
#define SIG_SETMASK 2

#define SIG_DFL ((void (*)(int))0)
#define SIG_IGN ((void (*)(int))1)

struct sigaction {
  void (*sa_handler)(int);
  sigset_t sa_mask;           // blocked while the handler runs, with the signal itself
  void (*sa_restorer)(void);  // the trampoline that the handler returns to
};

// What the kernel pushes on the user stack to call a handler. When the handler has returned,
// %esp points at signal; the trampoline leaves it there and calls SYS_sigreturn.
struct sigframe {
  uint32_t restorer;                                             // the handler's return address
  int signal;                                                    // and its argument
  uint32_t eax, ecx, edx, ebx, esp, ebp, esi, edi, eip, eflags;  // in DWARF's order
  sigset_t blocked;
  uint8_t fpu[108];
  int last_error;  // the interrupted code may be about to ask for it
};
