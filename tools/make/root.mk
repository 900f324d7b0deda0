# The root disk: the programs, the tree's user/files/, and a --with folder's files/.

ROOT_FILES := $(call files,user/files,*)

build/obj/root.list: FORCE
	$(call remember,$(USER_PROGRAMS) $(ROOT_FILES))

# The runner deletes the image when with/files/ changes, since make cannot spell every name.
build/root.img: $(USER_PROGRAMS) $(SBIN_PROGRAMS) $(ROOT_FILES) tools/mkroot build/obj/root.list
	$(call step,EXT2) tools/mkroot $@ $(USER_PROGRAMS) build/system $(wildcard user/files with/files)
