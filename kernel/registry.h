// registry.h: tables that the linker gathers from every file, so that a scenario or a system
// call is declared in one place, beside its code. linker.ld names each table.
#pragma once

// Define one entry:  REGISTER(scenarios, struct scenario, abba) = { ... };
#define REGISTER(table, type, name)                                                                \
  static const type table##_##name __attribute__((used, section(".table." #table), aligned(4)))

// Declare a table in the file that reads it, and then visit each `const type *entry`.
#define DECLARE_TABLE(table, type) extern const type table##_begin[], table##_end[]
#define for_each_registered(entry, table)                                                          \
  for(const __typeof__(*table##_begin) *entry = table##_begin; entry < table##_end; entry++)

// Run a function once, when memory, interrupts and all CPUs are ready and before any task runs.
typedef void (*boot_function)(void);
#define ON_BOOT(function) REGISTER(boot_functions, boot_function, function) = function
