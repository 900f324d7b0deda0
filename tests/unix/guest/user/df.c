// Takes the place of the tree's program of this name.
#include <stdio.h>

int
main(void)
{
  puts("the folder's own df");
}
