// lapic.h: each CPU's local APIC, which takes its interrupts, times it and signals other CPUs.
#pragma once

#include <stdint.h>

// How far rdtsc() advances between timer interrupts.
extern uint32_t cycles_per_tick;

// Set up the calling CPU's APIC and start its timer.
void lapic_init(void);

// Say that the current interrupt is handled.
void lapic_eoi(void);

// Interrupt a CPU. These take no lock and work from anywhere.
void lapic_send(uint8_t apicid, int vector);
void lapic_send_nmi(uint8_t apicid);

// The two steps of starting a CPU. It begins in real mode at address, a page below 1 MiB.
void lapic_reset_others(void);
void lapic_send_startup(uint8_t apicid, uint32_t address);

// Spin for at least this long.
void lapic_delay(uint32_t microseconds);
