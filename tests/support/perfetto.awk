# Lists the slices and samples of a Perfetto trace, from what `protoc --decode_raw` prints of it.
# A path is the field numbers of perfetto_trace.proto, from Trace.packet down.

function end_message() {
	if (path == "/1/12/2")
		slice_names[field[path "/1"]] = field[path "/2"]
	else if (path == "/1/12/5")
		functions[field[path "/1"]] = field[path "/2"]
	else if (path == "/1/12/6")
		frames[field[path "/1"]] = functions[field[path "/2"]]
	else if (path == "/1/12/7")
		stacks[field[path "/1"]] = substr(stack, 2)
	else if (path == "/1/60/4")
		tracks[field["/1/60/1"]] = field[path "/5"]
	else if (path == "/1/60" && path "/2" in field)
		tracks[field[path "/1"]] = (path "/5" in field ? tracks[field[path "/5"]] "/" : "") field[path "/2"]
	else if (path == "/1/11/4")
		arguments = arguments " " field[path "/10"] "=" last
	else if (path == "/1/11")
		print field["/1/8"], tracks[field[path "/11"]], types[field[path "/9"]] \
			(path "/10" in field ? " " slice_names[field[path "/10"]] : "") arguments
	else if (path == "/1/66")
		print field["/1/8"], field[path "/3"], "sample", stacks[field[path "/4"]]
}

BEGIN { split("begin end instant", types) }

$2 == "{" {
	path = path "/" $1
	if (path == "/1") {
		split("", field)
		stack = arguments = ""
	}
	next
}

$1 == "}" {
	end_message()
	sub(/\/[0-9]+$/, "", path)
	next
}

{
	key = path "/" ($1 + 0)
	sub(/^ *[0-9]+: "?/, "")
	sub(/"$/, "")
	last = field[key] = $0
	if (key == "/1/12/7/2")
		stack = stack ";" frames[$0]
}
