// acpi.c: finds the CPUs, the interrupt wiring and the power switch. Runs once, at boot.
#include "kernel/arch/acpi.h"

#include "kernel/arch/x86.h"
#include "kernel/mm/kvm.h"
#include "lib/string.h"

// Without tables, assume one CPU and a standard PC, whose timer is on pin 2.
struct acpi acpi = { .lapic = 0xfee00000, .ioapic = 0xfec00000 };

struct root_pointer {
  char signature[8];
  uint8_t checksum, oem[6], revision;
  uint32_t root_table;
} PACKED;

struct table {
  char signature[4];
  uint32_t length;
  uint8_t about_the_firmware[28];
  uint8_t body[];
} PACKED;

// One entry of the MADT, the table of interrupt controllers.
struct controller {
  enum { LOCAL_APIC, IO_APIC, IRQ_OVERRIDE } type : 8;
  uint8_t length;
  union {
    struct {
      uint8_t processor, apicid;
      uint32_t enabled : 1;
    } PACKED cpu;
    struct {
      uint8_t id, reserved;
      uint32_t address, first_pin;
    } PACKED ioapic;
    struct {
      uint8_t bus, irq;
      uint32_t pin;
      uint16_t polarity : 2, trigger : 2;
    } PACKED override;
  };
} PACKED;

static uint32_t
word_at(const void *base, size_t offset)
{
  uint32_t word;
  memcpy(&word, (const char *)base + offset, sizeof(word));
  return word;
}

static const struct root_pointer *
find_root_pointer(uint32_t start, uint32_t size)
{
  for(const uint8_t *p = P2V(start); p < (uint8_t *)P2V(start + size); p += 16) {
    if(memcmp(p, "RSD PTR ", 8) != 0)
      continue;
    uint8_t sum = 0;
    for(size_t i = 0; i < sizeof(struct root_pointer); i++)
      sum += p[i];
    if(sum == 0)
      return (const struct root_pointer *)p;
  }
  return NULL;
}

// The tables are at the top of memory, which may be beyond the kernel's map of it.
static const struct table *
map_table(uint32_t address)
{
  const struct table *header = kvm_map_device(address, sizeof(struct table));
  return kvm_map_device(address, header->length);
}

static void
read_controllers(const struct table *madt)
{
  acpi.lapic = word_at(madt->body, 0);
  const struct controller *c;
  for(const uint8_t *p = madt->body + 8; p < (uint8_t *)madt + madt->length; p += c->length) {
    c = (const struct controller *)p;
    if(c->length == 0)
      break;
    if(c->type == LOCAL_APIC && c->cpu.enabled && acpi.ncpu < ACPI_MAX_CPUS) {
      acpi.apicids[acpi.ncpu++] = c->cpu.apicid;
    } else if(c->type == IO_APIC && c->ioapic.first_pin == 0) {
      acpi.ioapic = c->ioapic.address;
    } else if(c->type == IRQ_OVERRIDE && c->override.irq < ISA_IRQS) {
      acpi.irqs[c->override.irq].pin = c->override.pin;
      acpi.irqs[c->override.irq].active_low = c->override.polarity == 3;
      acpi.irqs[c->override.irq].level_triggered = c->override.trigger == 3;
    }
  }
}

// The FADT names the port. The value that means "off" is the first of the package _S5_ in the
// firmware's byte code, which is simple enough to find without an interpreter.
static void
read_power_switch(const struct table *fadt)
{
  enum { DSDT_AT = 40, CONTROL_PORT_AT = 64, PACKAGE = 0x12, BYTE_FOLLOWS = 0x0a };
  acpi.power_port = word_at(fadt, CONTROL_PORT_AT);
  const struct table *dsdt = map_table(word_at(fadt, DSDT_AT));
  for(const uint8_t *p = dsdt->body; p + 12 < (uint8_t *)dsdt + dsdt->length; p++) {
    if(memcmp(p, "_S5_", 4) == 0 && p[4] == PACKAGE) {
      const uint8_t *first = p + 7 + (p[5] >> 6);  // past the package's length and count
      acpi.power_off_type = first[*first == BYTE_FOLLOWS];
      return;
    }
  }
}

void
acpi_init(void)
{
  for(int irq = 0; irq < ISA_IRQS; irq++)
    acpi.irqs[irq].pin = irq == 0 ? 2 : irq;

  uint32_t extended_bios_data = *(uint16_t *)P2V(0x40e) << 4;
  const struct root_pointer *pointer = find_root_pointer(extended_bios_data, 1024);
  if(!pointer)
    pointer = find_root_pointer(0xe0000, 0x20000);
  if(!pointer)
    return;

  const struct table *root = map_table(pointer->root_table);
  for(size_t at = sizeof(*root); at + 4 <= root->length; at += 4) {
    const struct table *table = map_table(word_at(root, at));
    if(memcmp(table->signature, "APIC", 4) == 0)
      read_controllers(table);
    else if(memcmp(table->signature, "FACP", 4) == 0)
      read_power_switch(table);
  }
}

void
acpi_poweroff(void)
{
  enum { SLEEP_ENABLE = 0x2000, QEMU_PORT = 0x604 };  // the port serves a panic before acpi_init
  outw(acpi.power_port ? acpi.power_port : QEMU_PORT, SLEEP_ENABLE | acpi.power_off_type << 10);
  halt_forever();
}
