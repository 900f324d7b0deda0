// wrap.h: how the explorer hears of what the kernel does, with no hook in the kernel's source.
//
// A kernel made with EXPLORE=1 is linked with `ld --wrap=NAME` for each WRAP(NAME) in this folder.
// Calls of NAME from other files then come to the wrapper, which can pass them on to REAL(NAME):
//
//   void WRAP(kfree)(void *page) { ...; REAL(kfree)(page); }
//
// This also covers a module that an overlay has replaced.
#pragma once

#define WRAP(name) __wrap_##name
#define REAL(name) __real_##name

// Gives both the type of the function itself, so that the compiler notices when that changes.
#define WRAPPED(name) __typeof__(name) WRAP(name), REAL(name)
