# Pattern rules for profiles. Include this file, and ask for NAME.svg where there is a NAME.data:
#
#	include tracepipe.mk
#	all: server.svg server.pb.gz
#
# Each target is written with -o, so it appears only once it is whole, whether a stage fails or
# make is interrupted. No rule shares a file with another, so make -j is safe.

# Options for the stages, such as SYMBOLIZE_FLAGS=--names-only or FLAME_FLAGS=--reverse.
UNWIND_FLAGS ?=
SYMBOLIZE_FLAGS ?=
FLAME_FLAGS ?=
LLVM_FLAGS ?=

# Debian calls it llvm-bolt-16.
BOLT ?= llvm-bolt
BOLT_FLAGS ?= -reorder-blocks=ext-tsp -reorder-functions=hfsort -split-functions
# Empty it for a recording with branch stacks.
PERF2BOLT_FLAGS ?= -nl

# A .trace needs no binaries any more, so it is worth keeping after they are rebuilt.
.PRECIOUS: %.trace

%.trace: %.data
	trace-unwind $(UNWIND_FLAGS) '$<' | trace-symbolize $(SYMBOLIZE_FLAGS) | trace-cat -z -o '$@'

%.svg: %.trace
	trace-flame --title '$(notdir $*)' $(FLAME_FLAGS) -o '$@' '$<'

%.pb.gz: %.trace
	trace-export --to pprof -o '$@' '$<'

%.folded: %.trace
	trace-fold -o '$@' '$<'

%.firefox.json: %.trace
	trace-export --to firefox -o '$@' '$<'

# For go build -pgo=NAME.pgo.
%.pgo: %.trace
	trace-export --to pprof -o '$@' '$<'

# For clang -fprofile-sample-use=NAME.prof, and rustc.
%.prof: %.trace
	trace-export --to llvm $(LLVM_FLAGS) -o '$@' '$<'

# NAME.bolt is the program NAME, laid out anew by BOLT. Link NAME with -Wl,--emit-relocs, and
# record it without call chains. BOLT writes in place, so its output is renamed once it is whole.
%.fdata: %.trace %
	trace-cat --to perf -o '$@.perf' '$<'
	$(BOLT) -aggregate-only $(PERF2BOLT_FLAGS) -p '$@.perf' -o '$@.part' '$*'
	rm '$@.perf'
	@grep -qv '^no_lbr' '$@.part' || { rm '$@.part'; \
		echo '$<: BOLT found no samples of $*; it cannot read call chains' >&2; false; }
	mv '$@.part' '$@'

%.bolt: %.fdata %
	$(BOLT) '$*' -data='$<' $(BOLT_FLAGS) -o '$@.part'
	mv '$@.part' '$@'
