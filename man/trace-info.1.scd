trace-info(1)

# NAME

trace-info - describe a recording: its machine, events, losses, history and binaries

# SYNOPSIS

*trace-info* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Reads the whole input and prints these facts. Those of the header have the names
that *perf report --header* gives them, and are left out where not recorded.

*whole*
	Whether the input ended as it should. If not, the counts are of what
	came before the damage, and the exit status is 3.

*hostname*, *os release*, *arch*, *perf version*, *cpudesc*, *cpuid*, *nrcpus online*, *nrcpus avail*, *total memory*, *cmdline*
	The first machine. Guests and the hosts of merged recordings follow
	under *other machines*.

*samples*, *first sample*, *last sample*, *duration*
	The number of samples, and the time that they span.

*events*
	Each event's name, samples, summed period, attributes and typed fields.

*stack ends*
	How many stacks ended for each reason of *trace-unwind*(1), and how many
	are *not-unwound* yet.

*unnamed*, *cut*
	The samples whose running function has no name, and those whose stack is
	cut, by *binary* and *cause*, each with *advice*. A cut's cause is its
	stack end. The others are *no-symbol* in a stripped binary, *no-file* for
	one that is missing or of another build, *no-kernel-symbol*,
	*no-jit-name*, and *unmapped*. Names count only after *trace-symbolize*.

*records*, *late records*, *aux bytes*
	Records other than samples, by type; those that came out of time order;
	and the size of the hardware trace.

*hardware trace*
	Its *kind* and *options*, as *perf record -e* spells them. For CoreSight,
	also the *sink*, and each CPU's tracer with its protocol and configuration
	register. A sink that was not named on the command line is *default*.

*lost*
	Events that the kernel dropped while recording.

*notices*
	Missing or wrong binaries, decode errors, salvage and failed commands
	that earlier stages met.

*history*
	The command line of each stage that the stream has passed.

# OPTIONS

*-I*, *--show-info*
	Also print CPU, NUMA and memory topology, caches, PMUs and event groups.
	*feature sizes* gives the number and byte count of every header feature.

*--json*
	Print one JSON object. A key is the name above, with underscores for
	spaces. Times are nanoseconds, memory is kilobytes, and a command line is
	an array of words.

*--build-ids*
	List each binary whose code was mapped: its build ID, or a dash if none was
	recorded; *found*, *missing* or *wrong-build*; and its path. With *--json*,
	the list is *build_ids*, beside the other facts. With *--strict*, a binary
	that is not found is exit 1.

*--pack* _DIR_
	Copy the files that the recording's stacks and names need into _DIR_:
	binaries, debug files, the vDSO, kallsyms, jitdumps and perf maps. Then
	*--buildid-dir* _DIR_ gives the same result on another machine, or after a
	container has gone. Before unwinding or decoding, that is all code which
	the sampled processes had mapped. Each file that is not found is a warning.
	The copy of _/proc/kallsyms_ is for its owner alone. *packed files* and
	*packed bytes* say how much was written.

*tracepipe*(7) has the options and exit statuses that all commands share.

# EXAMPLES

```
trace-unwind perf.data | trace-info --json | jq .stack_ends
trace-info --build-ids perf.data
```

# SEE ALSO

*tracepipe*(7), *trace-print*(1)
