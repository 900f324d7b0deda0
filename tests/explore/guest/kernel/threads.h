// threads.h: what the scenarios here share.
#pragma once

#include "kernel/scenario.h"

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)

#define THREAD(name) static void name(void *arg UNUSED)

static inline void
both(void (*first)(void *), void (*second)(void *))
{
  struct proc *a = kthread_create("first", first, (void *)0);
  struct proc *b = kthread_create("second", second, (void *)1);
  kthread_join(a);
  kthread_join(b);
}

static inline void
many(int count, void (*function)(void *))
{
  struct proc *threads[100];
  for(int i = 0; i < count; i++)
    threads[i] = kthread_create("worker", function, (void *)i);
  for(int i = 0; i < count; i++)
    kthread_join(threads[i]);
}
