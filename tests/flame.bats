#!/usr/bin/env bats
# trace-flame: what the file holds, and what a browser does with it.
load common

setup() {
	need_command xmllint
	cd "$BATS_TEST_TMPDIR" || return
}

# value XPATH: of flame.svg.
value() {
	sed 's/<svg xmlns="[^"]*"/<svg/' flame.svg | xmllint --xpath "$1" -
}

# box NAME PATH: something of the first box of that name.
box() {
	value "string(//g[starts-with(title, '$1 (')]/$2)"
}

# place NAME: its left edge, its width, and its level above "all".
place() {
	echo "$(box "$1" rect/@x) $(box "$1" rect/@width) $((($(box all rect/@y) - $(box "$1" rect/@y)) / 16))"
}

# stalls: 20 s in which a thread never rests, and for 200 ms of every 4 s does something else.
stalls() {
	awk 'BEGIN {
		print "event cpu-clock"
		for (ms = 0; ms < 20000; ms += 2)
			printf "%.0f 10 cpu-clock 2000000 main;%s\n", 2^36 + ms * 1e6,
				(ms + 2000) % 4000 < 200 ? "collect_garbage" : "serve;step" int(9 * rand())
	}' | make-story
}

# browse BROWSER
browse() {
	need_tool node
	skip_if_sanitized
	{
		printf 'main;%s\n' 'walk;walk;operator[] 200000' 'walk;a_long_name_for_a_small_box 10000' \
			'walk 190000' 'draw;</metadata><script>close()</script> 420000' 'draw;[unknown] 50000' \
			'draw;operator+ 30000'
		seq -f 'main;many;f%g;malloc 5' 10000
		seq -f 'main;many;f%g;_int_malloc 5' 10000
	} >plain
	trace-flame --width 1020 plain >plain.svg
	trace-flame --reverse plain >reversed.svg
	awk 'BEGIN { for (i = 0; i < 60000; i++) printf "main;%060d;%s 1\n", i, i % 4 ? "other" : "wanted" }' |
		trace-flame >huge.svg
	{ seq -s ';' -f 'level%g' 200 | sed 's/$/ 1/' && echo 'shallow 1'; } | trace-flame >tall.svg
	stalls | trace-flame --timeline >timeline.svg
	node "$TESTS/support/browse-flame.mjs" "$1" 3>&-
}

@test "a box is as wide as its weight, above its caller, in the order of names" {
	trace-flame --width 1020 --title 'My & title' >flame.svg <<<$'main;work;leaf 50\nmain;idle 20\nmain 30'
	same '10.00 1000.00 1' "$(place main)"
	same '10.00 200.00 2' "$(place idle)"
	same '210.00 500.00 3' "$(place leaf)"
	same 'work (50, 50.00%)' "$(box work title)"
	same 'My & title' "$(value 'string(//*[@id="title"])')"
}

@test "--reverse merges stacks from the leaf" {
	trace-flame --width 1020 --reverse >flame.svg <<<$'a;malloc 10\nb;c;malloc 30\nb;free 60'
	same '10.00 600.00 1' "$(place free)"
	same '610.00 400.00 1' "$(place malloc)"
	same '710.00 300.00 2' "$(place c)"
}

@test "kinds of frames differ, tooltips have lines, and cuts and losses are counted" {
	make-story <<-END | trace-flame -q >flame.svg
		event cpu-clock
		1 10 cpu-clock 1000000 main@7;i:helper@3;k:read
		2 10 cpu-clock 1000000 main@9;j:hot;p:script
		3 10 lost
		4 10 cpu-clock 2000000 ...;deep
	END
	same 'user inlined kernel jit python' "$(for name in main helper read hot script; do box "$name" @class; done | xargs)"
	same 5 "$(for name in main helper read hot script; do box "$name" rect/@fill; done | sort -u | wc -l)"
	same $'main (2.00 ms, 50.00%)\n/src/app.c:7-9' "$(box main title)"
	same 'cpu-clock: 4.00 ms in 3 samples; 1 stack cut (50.0%); 7 events lost' \
		"$(value 'string(//*[@id="summary"])')"
}

@test "folded text gives kinds by the marks of other collapsers, and its cut share" {
	trace-flame >flame.svg <<<$'java;run_[j];get_[i];read_[k] 3\njava;[truncated];f 1'
	same 'jit inlined kernel' "$(box 'run_[j]' @class) $(box 'get_[i]' @class) $(box 'read_[k]' @class)"
	contains "$(value 'string(//*[@id="summary"])')" '25.0% in cut stacks'
}

@test "--diff is red for growth and blue for shrinking, and tells of what is gone" {
	printf 'main;%s\n' 'up 10' 'down 50' 'level 20' 'gone 20' >base
	printf 'main;%s\n' 'up 40' 'down 20' 'level 20' 'fresh 5' >new
	trace-flame --diff base new >flame.svg
	local up down level
	up=$(box up rect/@fill) down=$(box down rect/@fill) level=$(box level rect/@fill)
	((16#${up:1:2} > 16#${up:5:2} + 100 && 16#${down:5:2} > 16#${down:1:2} + 100))
	same "${level:1:2}" "${level:5:2}"
	contains "$(box up title)" '+30, +300.0% from 10'
	contains "$(box down title)" '-30, -60.0% from 50'
	contains "$(box fresh title)" new
	contains "$(value 'string(//*[@id="summary"])')" '20.0% of it in stacks that are gone'
}

@test "weights keep their decimals, however many each input has" {
	trace-flame --diff <(echo 'f 1.5') <(echo 'f 2.25') >flame.svg
	same $'f (2.25, 100.00%)\n+0.75, +50.0% from 1.50' "$(box f title)"
}

@test "any name stays text" {
	printf '%s 1\n' '</text><script>alert(1)</script>' 'operator<<' 'a&amp' ']]>' $'\x01\xff\xef\xbf\xbe' |
		trace-flame --title $'</text><script>\x01' >flame.svg
	same 1 "$(value 'count(//script)')"
	same '</text><script>alert(1)</script>' "$(box '</text><script>alert(1)</script>' text)"
	same 'operator<<' "$(box 'operator<<' text)"
}

@test "the file stays small with very many stacks, or a very deep one" {
	make-load stacks 200000 | trace-flame -q >flame.svg
	(($(wc -c <flame.svg) < 3000000))
	contains "$(value 'string(//*[@id="legend"])')" 'narrowest boxes are left out'
	{ seq 100000 | tr '\n' ';' && echo 'leaf 1'; } | trace-flame --reverse >flame.svg
	(($(wc -c <flame.svg) < 3000000))
	same 'leaf (1, 100.00%)' "$(box leaf title)"
}

@test "no samples give an empty graph and a warning" {
	make-story <<<'event cpu-clock' | trace-flame >flame.svg 2>stderr
	grep 'no samples' stderr
	same 1 "$(value 'count(//*[@id="boxes"]/g)')"
}

@test "frequent table resets change nothing" {
	demo_trace >demo.trace
	TRACEPIPE_TABLE_CAP=16 trace-flame demo.trace | cmp <(trace-flame demo.trace)
}

@test "make demo ends with a table, and draws the README's picture" {
	run -0 make -C "$TOP" demo BUILD="$BUILD"
	contains "$output" find_word
	cmp "$BUILD/demo.svg" "$DEMO/flame.svg"
}

@test "--timeline has a band for a stall that leaves the CPU as busy as before" {
	stalls >stalls.trace
	trace-flame --timeline stalls.trace >flame.svg
	same collect_garbage "$(value 'string(//*[@id="band-names"]/text[1])')"
	# The lowest band is drawn last. It fills the strip five times.
	same 5 "$(value 'string(//*[@id="bands"]/path[last()]/@d)' | grep -oE '(V[0-9]{1,2}h1){4,}' | wc -l)"
	TRACEPIPE_TABLE_CAP=16 trace-flame --timeline stalls.trace | cmp flame.svg
	one_line 2 'which folded text lacks' trace-flame --timeline <<<'main 1'
	one_line 2 'only one of' trace-flame --timeline --diff stalls.trace stalls.trace
}

@test "zoom, search, keys, address and timeline work in Chromium" {
	need_command chromium
	browse chromium
}

@test "zoom, search, keys, address and timeline work in Firefox" {
	need_slow
	need_command firefox-esr
	browse firefox
}
