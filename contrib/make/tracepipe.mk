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
