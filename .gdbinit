# gdb's settings for Clew. `make qemu-gdb` and `clew ... --gdb` load this file and then attach.
set architecture i386
set confirm off
set pagination off
set print pretty on

echo The machine is stopped before its first instruction. Try "hbreak main", then "continue".\n
