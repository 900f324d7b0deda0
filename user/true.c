// true: succeed. It is also the smallest program, for measuring exec.
int
main(void)
{
  return 0;
}
