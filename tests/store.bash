# shellcheck shell=bash
# What the suites on Parquet stores share.
PATH=$TOP/contrib/fleet:$PATH

# shellcheck disable=SC2016,SC2034 # quotes of both engines, a comment, a variable and a wildcard
ODD_NAME='it'\''s "a";b\ --${x}%é'

# fill_fleet STORE HOSTS SAMPLES HOURS-IN-A-FILE [calm]: a week of make-fleet's story.
fill_fleet() {
	local hour
	for ((hour = 0; hour < 168; hour += $4)); do
		make-fleet "$2" "$3" "$hour" $((hour + $4 - 1)) "${@:5}" | trace-fleet --add "$1" -
	done
}

# odd_story: recursion, inlining, a cut stack, none at all, and names that need care.
odd_story() {
	make-story <<-'END'
		clock 1700000000
		event cpu-clock
		comm 20 a%3bb
		1000 10 cpu-clock 1 main;walk;walk;i:inlined
		2000 10 cpu-clock 20 main;walk
		3000 20 cpu-clock 300 ...;deep;k:read
		4000 10 cpu-clock 4000 main;it's%20"a"%3bb\%20--${x}%25%c3%a9
		5000 10 cpu-clock 50000 main;bad%ff%0a%1b;?
		6000 10 cpu-clock 600000 -
		70000000000 10 cpu-clock 9007199254740993 main;walk
	END
}

# names_the_regression HOSTS <GROWTH-AS-JSON: the only row is the one that make-fleet plants.
names_the_regression() {
	local build hosts
	build=$(printf '3%.0s' {1..40})
	hosts=$(seq -f 'host%03g' 1 4 $(($1 - $1 / 10 - 1)) | xargs)
	jq -r '[.sym, .began, .exe_build_ids[], .build_ids[], .hosts[]] | join(" ")' |
		lines_are "parse_header 2025-03-07T14:00:00Z $build $build $hosts"
}
