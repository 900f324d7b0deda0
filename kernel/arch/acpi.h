// acpi.h: what the firmware's ACPI tables say about the machine.
#pragma once

#include <stdint.h>

#include "lib/macros.h"

#define ACPI_MAX_CPUS 64
#define ISA_IRQS 16

struct acpi {
  int ncpu;  // 0 if there are no tables
  uint8_t apicids[ACPI_MAX_CPUS];
  uint32_t lapic, ioapic;  // physical addresses
  struct {
    uint8_t pin;  // of the IOAPIC
    uint8_t active_low, level_triggered;
  } irqs[ISA_IRQS];
  uint16_t power_port, power_off_type;
};

extern struct acpi acpi;

void acpi_init(void);

// Takes no lock. Halts this CPU if the machine cannot be turned off.
NORETURN void acpi_poweroff(void);
