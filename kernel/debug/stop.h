// stop.h: holding every other CPU still. Reports use this in place of locks: whatever the others
// held or were printing, the state stays as it is while we look, and our output comes out whole.
#pragma once

#include "kernel/arch/cpu.h"
#include "kernel/arch/trap.h"
#include "lib/dwarf/machine.h"

// Stop the other CPUs, call inspect(argument) on a spare stack with interrupts off, and let them
// go on. If another CPU is doing the same, wait for it. inspect must take no lock and not sleep.
// where is the place to show for this CPU; NULL means the caller. Works from anywhere.
void stop_world(const struct dwarf_regs *where, void (*inspect)(void *), void *argument);

// How many calls of stop_world() this CPU is in. More than one means that an inspect failed.
int stop_depth(void);

// Inside inspect: where a CPU stopped, or NULL if it did not answer.
const struct dwarf_regs *stopped_at(const struct cpu *c);

// The same for a task, running or not. False if it is on a CPU that did not answer.
bool stopped_task_at(const struct proc *p, struct dwarf_regs *regs);

// Inside inspect: the CPU that p is on, or NULL.
const struct cpu *cpu_running(const struct proc *p);

// Inside a failed inspect's successor: where that one failed.
const struct dwarf_regs *stopped_again_at(void);

// Stop the others if they still run, and have them halt: they will never go on.
// The caller has interrupts off.
void stop_for_good(void);

// For virtual CPUs: c stands still at where, until it is given NULL.
void stop_set_place(const struct cpu *c, const struct dwarf_regs *where);

// For the NMI handler: if another CPU has stopped the world, wait until it is done.
bool stop_if_asked(const struct trapframe *tf);
