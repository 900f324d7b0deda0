// vm: prints its own page table.
#include <err.h>
#include <stdio.h>

#include "pages.h"

int
main(void)
{
  static char text[8192];
  if(vmprint(text, sizeof(text)) < 0)
    errx(1, "vmprint failed");
  printf("%smain is at %p, and text at %p\n", text, main, text);
  return 0;
}
