tracepipe-parquet(5)

# NAME

tracepipe-parquet - the table of samples, and a store of such tables

# DESCRIPTION

*trace-export --to parquet* writes one table that needs no other file. A row adds
up the samples of one *--interval* that agree in all other columns. DuckDB,
pyarrow and Spark read it. The names and types below, and the values of
_stack_id_, stay as they are in later releases.

# COLUMNS

_time_ (timestamp in UTC, microseconds)
	The start of the interval. Null if the recording has no wall clock and
	*--start* was not given.

_host_ (string), _labels_ (map of strings)
	The machine's name, or null, and what *--label* gave.

_comm_ (string), _pid_ (int32)
	The thread's name, and its process.

_event_ (string)
	With *--weight* _FIELD_, it is "_EVENT_ by _FIELD_", so that unlike weights
	never have one name.

_samples_, _weight_ (int64)
	How many samples, and the sum of their periods, which stops at 2^63 - 1.

_sym_, _dso_ (string)
	The sampled function and its binary, as *trace-report*(1) shows them. This is
	the real function, never an inlined one.

_build_id_, _exe_build_id_ (string)
	Of that binary and of the process's program, in hexadecimal, or null.

_stack_ (list of strings)
	The names from the root down, as *trace-fold*(1) spells them after the
	thread's name: with inlined functions, under _[truncated]_ if the stack was
	cut, and with \\x3b for a semicolon.

_stack_id_ (int64)
	The 64-bit FNV-1a hash of those names joined by semicolons, as a signed number.

_stack_end_ (string)
	Why the stack goes no further, as in *trace-unwind*(1), or null.

In every string, control characters and bytes that are not UTF-8 are written as
\\n, \\t, \\r or \\xNN.

# METADATA

_tracepipe.interval_ns_
	The interval; 0 if each sample is a row.

_tracepipe.sample_times_ns_
	The times of the first and last sample on the recording's own clock. So two
	recordings give different files, even where their rows are equal.

_tracepipe.lost_events_
	How many events were lost while recording.

_tracepipe.problems_
	A JSON array of the losses, missing binaries and the like, each with _kind_,
	_subject_, _count_ and _detail_.

_tracepipe.whole_
	_yes_ if there are none, else _no_.

_tracepipe.folder_
	Where the file belongs in a store. This and the one before are within the last
	256 bytes, so a script can find them with *tail*(1) and *grep*(1).

# LAYOUT

A row group has about 100,000 rows, and ends between two intervals. It ends
earlier, or within an interval, at 500,000 rows, a million distinct stack levels or
16 MiB of names, which keeps the writer under 256 MB. Rows that agree may then be in
two groups, so always add them up.

Strings have dictionaries. Pages are compressed by zstd, with checksums. Each column
of a group has its least and greatest value, unless one is over 256 bytes long.

# A STORE

A store is a folder of files named _day=YYYY-MM-DD/\*.parquet_. A file is under
the day, in UTC, of its first sample, and lasts at most 24 hours. One that lasts
longer, or has no times, is under _day=any_, which every question reads. To drop old
samples, delete their folders.

The source tree's _contrib/fleet/trace-fleet_ fills one:

```
trace-fleet --add store named.trace
trace-fleet -s store work web{1..40}:/var/tmp/perf.data
```

A file appears only when it is whole and on the disk. Its name is the start of its
SHA-256, so a recording that is added again counts once, provided that it has the
same names and labels as before. Its permissions follow from the *umask*.

# SEE ALSO

*trace-export*(1), *trace-query*(1)
