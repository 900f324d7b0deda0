// syscall.c: from a trap to the right sys_ function. The table is fixed once boot is over.
#include "kernel/sys/syscall.h"

#include "kernel/panic.h"
#include "kernel/proc/proc.h"
#include "lib/abi/errno.h"

DECLARE_TABLE(syscall_table, struct syscall);

struct syscall syscalls[NSYSCALL];

void
syscall_init(void)
{
  for_each_registered(call, syscall_table) {
    struct syscall *slot = &syscalls[call->number];
    if(slot->function)
      panic("system calls %s and %s both have number %d", slot->name, call->name, call->number);
    *slot = *call;
  }
}

void
syscall(struct trapframe *tf)
{
  uint32_t number = tf->eax;
  bool exists = number < NSYSCALL && syscalls[number].function;
  int result = exists ? syscalls[number].function() : -ENOSYS;

  // A lab's results are its own, and sigreturn's is the interrupted code's %eax.
  bool verbatim = (number >= SYS_LAB_FIRST && number <= SYS_LAB_LAST) || number == SYS_sigreturn;
  if(result < 0 && !(exists && verbatim)) {
    myproc()->last_error = -result;
    result = -1;
  }
  tf->eax = result;
}

int
argwords(int n, void *words, size_t size)
{
  return copyin(words, myproc()->tf->esp + 4 + 4 * n, size);
}

int
argaddr(int n, uaddr_t *address)
{
  return argwords(n, address, sizeof(*address));
}

int
argint(int n, int *value)
{
  return argaddr(n, (uaddr_t *)value);
}

int
argptr(int n, uaddr_t *address, int size)
{
  int error = argaddr(n, address);
  return error ? error : user_check(*address, size, false);
}

int
argstr(int n, char *buffer, size_t size)
{
  uaddr_t address;
  int result = argaddr(n, &address);
  if(result == 0)
    result = copyinstr(buffer, address, size);
  return MIN(result, 0);
}

int
argsink(int n, struct string_sink *out)
{
  uaddr_t buffer;
  int size;
  if(argaddr(n, &buffer) < 0 || argint(n + 1, &size) < 0)
    return -EFAULT;
  int error = size > 0 ? user_check(buffer, size, true) : -EINVAL;
  if(!error)
    *out = string_sink((char *)buffer, size);
  return error;
}
