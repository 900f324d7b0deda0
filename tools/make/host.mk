# Programs for the host, from the same lib/ code that the guest runs: tools/host/NAME.c becomes
# build/host/NAME. The tests also link against a copy of lib/ built under ASan and UBSan.

HOST_CC ?= cc
HOST_CFLAGS := -std=gnu11 -g -iquote . $(WARNINGS)
SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
HOST_PROGRAMS := $(patsubst tools/host/%.c,build/host/%,$(wildcard tools/host/*.c))

.PHONY: host
host: $(HOST_PROGRAMS)

build/host/flags: FORCE
	$(call remember,$(HOST_CC) $(HOST_CFLAGS))

build/host/obj/%.o: %.c build/host/flags
	$(call step,CC) $(HOST_CC) $(HOST_CFLAGS) -O2 -MMD -MP -c $< -o $@

build/host/sanitized/%.o: %.c build/host/flags
	$(call step,CC) $(HOST_CC) $(HOST_CFLAGS) $(SANITIZE) -MMD -MP -c $< -o $@

$(patsubst %,build/host/%/lib/stap/compiler/tapset.o,obj sanitized): lib/stap/compiler/tapset.stp

build/host/obj/lib.a: $(LIB_SOURCES:%.c=build/host/obj/%.o) build/obj/lib.list
	$(call step,AR) rm -f $@; $(AR) qcs $@ $(filter %.o,$^)

build/host/sanitized/lib.a: $(LIB_SOURCES:%.c=build/host/sanitized/%.o) build/obj/lib.list
	$(call step,AR) rm -f $@; $(AR) qcs $@ $(filter %.o,$^)

$(HOST_PROGRAMS): build/host/%: build/host/obj/tools/host/%.o build/host/obj/lib.a
	$(call step,LD) $(HOST_CC) -o $@ $(filter %.o,$^) $(filter %.a,$^)

# Any PATH.c with a main() becomes the sanitized program build/host/sanitized/PATH.bin.
build/host/sanitized/%.bin: build/host/sanitized/%.o build/host/sanitized/lib.a
	$(call step,LD) $(HOST_CC) $(SANITIZE) -o $@ $(filter %.o,$^) $(filter %.a,$^)

# The lock-order validator needs no hardware, so its oracles run here too.
VALIDATOR := $(patsubst %,build/host/sanitized/kernel/debug/order/%.o,cycles graph lists ranks validator)
build/host/sanitized/tests/order/programs.bin build/host/sanitized/tests/order/graphs.bin: $(VALIDATOR)
