// usercopy.c: copies to and from user memory, a page at a time.
#include "kernel/mm/usercopy.h"

#include "kernel/mm/layout.h"
#include "kernel/mm/uvm.h"
#include "kernel/proc/proc.h"
#include "lib/abi/errno.h"
#include "lib/string.h"

static size_t
rest_of_page(uaddr_t address)
{
  return PGSIZE - address % PGSIZE;
}

static NOINLINE int
prepare_pages(struct proc *p, uaddr_t start, size_t n, bool write)
{
  for(uaddr_t at = start; at < start + n; at += rest_of_page(at)) {
    int error = uvm_fault(p->pgdir, at, write);
    if(error)
      return error;
  }
  return 0;
}

// Most copies lie in one page that is ready as it is, and every system call makes some.
static ALWAYS_INLINE int
check(uaddr_t start, size_t n, bool write)
{
  struct proc *p = myproc();
  if(start >= p->sz || n > p->sz - start)
    return -EFAULT;
  pde_t pde = p->pgdir[PDX(start)];
  pte_t needed = PTE_P | PTE_U | (write ? PTE_W : 0);
  if(n <= rest_of_page(start) && (pde & PTE_P) &&
     (((pte_t *)P2V(PTE_ADDR(pde)))[PTX(start)] & needed) == needed)
    return 0;
  return prepare_pages(p, start, n, write);
}

int
user_check(uaddr_t start, size_t n, bool write)
{
  return check(start, n, write);
}

// Once checked, the pages stay as they are: only this process changes them, and its page
// directory is loaded whenever it runs. Address 0 is a fine one for an xv6 program.

int
copyin(void *dst, uaddr_t src, size_t n)
{
  int error = check(src, n, false);
  if(!error)
    memcpy(dst, (const void *)src, n);
  return error;
}

int
copyout(uaddr_t dst, const void *src, size_t n)
{
  int error = check(dst, n, true);
  if(!error)
    memcpy((void *)dst, src, n);
  return error;
}

int
copyinstr(char *dst, uaddr_t src, size_t size)
{
  for(size_t done = 0; done < size;) {
    uaddr_t at = src + done;
    int error = user_check(at, 1, false);
    if(error)
      return error;
    size_t room = MIN(MIN(rest_of_page(at), myproc()->sz - at), size - done);
    size_t length = strnlen((const char *)at, room);
    memcpy(dst + done, (const char *)at, length);
    done += length;
    if(length < room) {
      dst[done] = '\0';
      return (int)done;
    }
  }
  return -ENAMETOOLONG;
}
