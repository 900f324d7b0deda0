# User programs. user/NAME.c, or a folder user/NAME/, becomes build/user/NAME. So does
# with/user/NAME.c or with/user/NAME/, which wins over a program of ours with that name.

USER_CFLAGS := $(TARGET_CFLAGS) -Iuser/include -ffunction-sections -fdata-sections
USER_LDFLAGS := $(TARGET_LDFLAGS) -T user/lib/user.ld --gc-sections -z stack-size=262144

# Others' programs may be written for xv6, which asks for fewer warnings.
WITH_CFLAGS := $(filter-out -Wextra -Werror,$(USER_CFLAGS)) -iquote user/xv6 -iquote with/user \
  -fhosted -fno-builtin -include user/lib/freestanding.h -fcommon -Wno-main \
  -Wno-infinite-recursion $(if $(filter gcc,$(TOOLCHAIN)),-fkeep-static-functions)

# $(call sources_of,FOLDER,NAME)
sources_of = $(wildcard $1/$2.[cS]) $(call files,$1/$2,*.[cS])
# $(call need_objects,FOLDER,NAMES): make each program depend on its own objects.
need_objects = $(foreach name,$2,\
  $(eval build/user/$(name): $(call objects,$(call sources_of,$1,$(name)))))
programs_in = $(sort $(foreach path,$(call files,$1,*.[cS]),\
  $(firstword $(subst /, ,$(patsubst $1/%,%,$(basename $(path)))))))

WITH_NAMES := $(call programs_in,with/user)
OUR_NAMES := $(filter-out include lib xv6 files $(WITH_NAMES),$(call programs_in,user))
USER_PROGRAMS := $(addprefix build/user/,$(sort $(OUR_NAMES) $(WITH_NAMES)))
USER_LIBRARIES := build/obj/user/libc.a build/obj/lib.a

build/obj/user.flags: FORCE | build/obj/$(TOOLCHAIN).found
	$(call remember,$(TARGET_CC) $(USER_CFLAGS) $(USER_LDFLAGS))
build/obj/user.list: FORCE
	$(call remember,$(call files,user,*.[cS]))

compile_user = $(call step,CC) $(TARGET_CC) $1 -MMD -MP -c $< -o $@
build/obj/user/%.o: user/%.c build/obj/user.flags
	$(call compile_user,$(USER_CFLAGS))
build/obj/user/%.o: user/%.S build/obj/user.flags
	$(call compile_user,$(USER_CFLAGS))
build/obj/with/user/%.o: with/user/%.c build/obj/user.flags
	$(call compile_user,$(WITH_CFLAGS))
build/obj/with/user/%.o: with/user/%.S build/obj/user.flags
	$(call compile_user,$(WITH_CFLAGS))

build/obj/user/libc.a: $(call objects,$(call files,user/lib,*.[cS])) build/obj/user.list
	$(call step,AR) rm -f $@; $(TARGET_AR) qcs $@ $(filter %.o,$^)

# $(call embed_source,FOLDER,HEADERS): give a program its own source text, for traces to quote.
source_text = build/obj/user/$(notdir $(@D))-$(@F).source
embed_source = tools/embed-source $(source_text) $1/$(@F).[cS] $1/$(@F) $2 && \
  $(OBJCOPY) --add-section .source=$(source_text) $@

$(call need_objects,user,$(OUR_NAMES))

# Command lines are run by copies in /sbin, since a folder's init or sh may not know how to.
SBIN_PROGRAMS := build/system/sbin/init build/system/sbin/sh
build/system/sbin/init: $(call objects,$(call sources_of,user,init))
build/system/sbin/sh: $(call objects,$(call sources_of,user,sh))

$(OUR_NAMES:%=build/user/%) $(SBIN_PROGRAMS): $(USER_LIBRARIES) user/lib/user.ld
	$(call step,LD) $(TARGET_LD) $(USER_LDFLAGS) -o $@ $(filter %.o,$^) $(USER_LIBRARIES) && \
	  $(call embed_source,user)

build/user/stap: $(call objects,$(STAP_SOURCES))
build/obj/lib/stap/compiler/tapset.o: lib/stap/compiler/tapset.stp

# Each SYSCALL(number, name) of a --with folder gives programs a function of that name.
LAB_SOURCES := $(call files,with/kernel,*.c)
build/obj/with/calls.S: $(LAB_SOURCES) $(wildcard with/*.h) build/obj/kernel.flags
	$(call step,CALLS) { echo '#include "user/lib/stub.h"'; \
	  for source in $$(grep -lw SYSCALL /dev/null $(LAB_SOURCES)); do \
	    $(TARGET_CC) $(KERNEL_CFLAGS) -E -P $$source; \
	  done | grep -o 'syscall_table_sys_[^;]*' | \
	  sed -n 's/.*= *{ *\(.*\), *"\(.*\)", *sys_.*/BARE_CALL(\2, \1)/p'; } >$@
build/obj/with/calls.o: build/obj/with/calls.S build/obj/user.flags
	$(call compile_user,$(WITH_CFLAGS))

# The first definition of a name wins: the program's own, then a lab's call, then xv6's if the
# program includes a "user.h", and then the C library's.
XV6_OBJECTS := $(call objects,$(call files,user/xv6,*.[cS]))
$(call need_objects,with/user,$(WITH_NAMES))
own_objects = $(filter build/obj/with/user/%,$^)
$(WITH_NAMES:%=build/user/%): build/obj/with/calls.o $(XV6_OBJECTS) $(USER_LIBRARIES) \
  user/lib/user.ld
	$(call step,LD) $(TARGET_LD) $(USER_LDFLAGS) --allow-multiple-definition -o $@ \
	  $(own_objects) build/obj/with/calls.o \
	  $$(grep -q '/user\.h' $(own_objects:.o=.d) && echo $(XV6_OBJECTS)) $(USER_LIBRARIES) && \
	  $(call embed_source,with/user,with/user/*.h with/*.h with/include)

.PHONY: programs
programs: $(USER_PROGRAMS)
