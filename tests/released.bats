#!/usr/bin/env bats
# Scripts, streams and plugins from the first release keep working. See fixtures/released/README.md.
load common

RELEASED=$TESTS/fixtures/released

# replays NAME: that transcript's command lines print and exit as they did. JSON may gain keys.
replays() {
	"$RELEASED/replay" "$RELEASED/$1.txt" >now
	jq -nj --rawfile old "$RELEASED/$1.txt" --rawfile new now '
		def keeps($old):
			if type != ($old | type) then false
			elif type == "object" then all(($old | keys[]) as $key | has($key) and (.[$key] | keeps($old[$key])); .)
			elif type == "array" then length == ($old | length) and all(keys[] as $key | .[$key] | keeps($old[$key]); .)
			else . == $old end;
		[$old, $new | split("\n")] | transpose |
		map(.[0] as $line | if try (.[1] | fromjson | keeps($line | fromjson)) catch false then $line else .[1] end) |
		join("\n")' | diff -u "$RELEASED/$1.txt" -
}

@test "every released option is there, with its letter and its kind of argument" {
	local command options
	while read -r command options; do
		"$command" --list-options |
			awk -F '\t' '{ name = $1 ($3 == "" ? "" : $3 ~ /^\[/ ? "[=]" : "="); print name; print $2 "," name }' |
			sort >now
		same "$command lacks: " "$command lacks: $(tr ' ' '\n' <<<"$options" | sort | comm -23 - now)"
	done <"$RELEASED/options.txt"
}

@test "released command lines give the released answers and exit statuses" {
	replays answers
}

@test "streams of the released recorders and filters open whole, and say what they said" {
	replays streams
}

@test "a plugin built with the released header sees what it saw, and the shipped ones do what they did" {
	skip_if_emulated
	need_library libzydis
	replays plugins
}
