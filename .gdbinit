# gdb's settings for Clew. `make qemu-gdb` and `clew ... --gdb` load this file and then attach.
set architecture i386
set confirm off
set pagination off
set print pretty on

# Stop at the end of each report, with the failing code still on the stack.
break report_printed

echo The machine is stopped before its first instruction. "continue" runs it to a report or a\n
echo breakpoint, and "help clew" lists the commands for tasks and locks.\n
source tools/gdb/commands.py

define hook-stop
  python wait_for_console()
end
