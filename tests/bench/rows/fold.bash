# shellcheck shell=bash
# The main job: a recording becomes folded stacks.

fold_names() {
	echo "trace-unwind $1.data | trace-symbolize --names-only | trace-fold"
}

fold_lines() {
	echo "trace-unwind $1.data | trace-symbolize | trace-fold"
}

for row in dwarf:15 fp:30 build:10; do
	name=${row%:*}
	recording "$name" || continue
	race "$name: fold / perf script" "${row#*:}" "$(fold_names "$name")" \
		"perf script --no-inline -i $name.data"
	race "$name: fold / samply" 7 "$(fold_names "$name")" \
		"samply import --save-only -o /dev/null $name.data"
	echo "$name: fold with no cache takes $(typical_seconds "export TRACEPIPE_CACHE=; $(fold_names "$name")") s"
done

if recording dwarf; then
	evict='dd if=dwarf.data iflag=nocache count=0 status=none'
	echo "dwarf: from a cold page cache, fold takes $(typical_seconds "$evict; $(fold_names dwarf)") s," \
		"and reading the file $(typical_seconds "$evict; cat dwarf.data") s"
fi

if recording inline; then
	race "inline: fold with lines / perf script" 25 "$(fold_lines inline)" \
		"perf script --inline -i inline.data"
fi

if recording dwarf; then
	race "dwarf: fold with lines / hotspot-perfparser" 5 "$(fold_lines dwarf)" \
		"hotspot-perfparser --input dwarf.data --output /dev/null"

	stream=$(trace-unwind -q dwarf.data | trace-symbolize -q | wc -c)
	ratio=$(($(stat -c %s dwarf.data) / stream))
	verdict "dwarf: the symbolized stream has $stream bytes, 1/$ratio of the recording" "$ratio" '>=' 200
fi
