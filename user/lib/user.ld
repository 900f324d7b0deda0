/* user.ld: a program's layout. Nothing lies in the first 64 KiB, so NULL faults even with a large
   offset. Code and constants make one read-only segment, and variables another. */
ENTRY(_start)

SECTIONS
{
  . = 0x10000;
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.*) }
  .eh_frame_hdr : { *(.eh_frame_hdr) }
  .eh_frame : { KEEP(*(.eh_frame)) }

  . = ALIGN(4096);
  .data : { *(.data .data.*) }
  .bss : { *(.bss .bss.* COMMON) }

  /DISCARD/ : { *(.note.* .comment) }
}
