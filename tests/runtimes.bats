#!/usr/bin/env bats
# The recipes of tracepipe-runtimes(7) run as they are written, on programs whose stacks are known.
load common
load live

PROGRAMS=$TESTS/programs

# follow SECTION [SED-SCRIPT]: runs its recipe, and makes ./folded.
follow() {
	need_events
	recipe_in tracepipe-runtimes.7 "$1" | sed "s/\\\\\\\\/\\\\/; ${2:-}" | tee recipe.sh
	bash -e -o pipefail recipe.sh
	trace-fold -q --weight samples app.trace >folded
	trace-print -q --json app.trace | jq -r '.pid | values | "/tmp/perf-\(.).map"' | sort -u | xargs rm -f
}

# under LEAF CHAIN: samples are in that function, and nearly all of them have those callers.
under() {
	grep -E "$1" folded | tee /dev/stderr >leaves
	(($(awk '{ sum += $NF } END { print sum }' leaves) >= 10))
	(($(share_matching "$2" <leaves) >= 90))
}

@test "C" {
	cp "$PROGRAMS/named.c" app.c
	follow 'C AND C++'
	under ';inner ' '^app;_start;.*;main;mid;leaf;inner$'
}

@test "Rust" {
	need_rustc
	need_library libiberty
	cp "$PROGRAMS/named.rs" app.rs
	follow RUST
	under 'app::inner' '^app;_start;.*;app::main;app::mid;app::leaf;app::inner'
}

@test "Go" {
	need_command go
	cp "$PROGRAMS/stacks.go" app.go
	CASE=plain CGO_ENABLED=0 GOTOOLCHAIN=local follow GO
	# The leaf has no frame, and so hides main.plain.
	under ';main.inner ' '^app;runtime.goexit[^;]*;runtime.main;main.main;main.mid;(main.plain;)?main.leaf;main.inner$'
}

@test "Java" {
	skip_if_emulated
	need_command java javac
	sed s/Named/App/ "$PROGRAMS/Named.java" >App.java
	follow JAVA
	under 'App\.(leaf|mid)' ';JavaMain;.*App\.(leaf|mid)'
}

@test "Node.js" {
	skip_if_emulated
	need_tool node
	sed 1,2d "$PROGRAMS/named.js" >app.js
	follow NODE.JS
	under 'hotInner' 'hotOuter.*hotInner'
}

@test "Python, whose trampolines differ by release" {
	skip_if_emulated
	need_library libzydis
	local version
	cp "$PROGRAMS/nested.py" app.py
	for version in 3.12 3.14; do
		need_tool python$version
		follow PYTHON
		under ';py::leaf:' '^python3;_start;.*;py::top:.*;py::mid:.*;py::leaf:'
	done
	follow PYTHON 's/-X perf/&_jit/'
	under ';py::leaf:' '^python3;_start;.*;py::top:.*;py::mid:.*;py::leaf:'
}

@test ".NET" {
	skip_if_emulated
	need_tool dotnet
	PATH=$TEST_TOOLS/dotnet/lib/dotnet:$PATH
	export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_NOLOGO=1 \
		DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false \
		MSBUILDDISABLENODEREUSE=1
	mkdir -p "$HOME"
	cp "$PROGRAMS"/dotnet/* .
	follow .NET
	under 'App::Leaf' 'App::Main.*App::Leaf'
}
