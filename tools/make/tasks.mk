# The targets that do something rather than build something.

.PHONY: demo qemu qemu-gdb test soak bench

demo:
	@tools/clew demo

qemu:
	@tools/clew shell --disk disk.img $(ARGS)

qemu-gdb:
	@tools/clew shell --disk disk.img --gdb $(ARGS)

test:
	pytest -n auto $(ARGS)

soak:
	pytest -m soak $(ARGS)

bench:
	@/usr/bin/python3 tests/bench/main.py $(AREAS)
