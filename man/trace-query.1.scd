trace-query(1)

# NAME

trace-query - ask a fleet's profiles, through DuckDB or Spark

# SYNOPSIS

*trace-query* [_OPTION_...] _STORE_ *top* | *trend* _FUNC_ | *growth* | *stacks* | *sql* _QUERY_

# DESCRIPTION

Writes a question as SQL, has an engine run it, and prints the answer. _STORE_ is a
folder laid out as *tracepipe-parquet*(5) says, a URL of one that the engine can
read, or a file or pattern that ends in _.parquet_.

Unlike events are never added. If several have samples, choose one with *--event*
or give *--by event*.

# QUESTIONS

*top*
	The functions by weight. The keys are _percent_, _weight_, _samples_ and _sym_.

*trend* _FUNC_
	The weight of one function in each *--step*, with its share of all weight in
	that step and group, and the number of hosts. The keys are _time_, _percent_,
	_weight_, _samples_ and _hosts_. _FUNC_ is a whole name, not a pattern.

*growth*
	What grew most from *--base* to *--new*, when that began, and in which builds
	and hosts. The keys are _base_percent_, _new_percent_, _change_percent_,
	_began_, _sym_, _exe_build_ids_, _build_ids_ and _hosts_. A table shortens
	the three lists.

*stacks*
	Folded text, as *trace-fold*(1) prints it, for *trace-flame*(1) and
	*trace-diff*(1). The keys of *--by* are the first frames.

*sql* _QUERY_
	One query of your own, in the engine's dialect, on the view _samples_.
	*--since*, *--until*, *--where* and *--event* narrow the view. Keeping events
	apart is up to the query.

# HOW GROWTH IS FOUND

*growth* compares shares, not amounts. If _parse_header_ took 2% of the time and now
takes 5%, it grew. If the fleet has doubled and it still takes 2%, it did not. So
a program that got slower all over is not found; the weights of *trend* show that.

A change in the mix of hosts is no growth either. Each host is compared with its own
past. On a new host, each program is compared with that program's past on all hosts,
and a program with no past at all is left out. _base_percent_ is the share that the
function would have now if nothing had changed.

A function is listed if it grew by more than 4.5 standard errors of sampling. With
many samples that is very little, so judge by the size of the change.

The answer names the build in which the function grew most, and every other in
which it grew at least half as much. It picks the hosts of those builds in the same
way. _began_ is the first step from which those builds stay above that half, and it
may lie in the base period.

# OPTIONS

*--since* _TIME_, *--until* _TIME_
	Only the rows from *--since* on, and before *--until*. A time is like
	_2024-05-01_, _2024-05-01T12:00_ or _2024-05-01T14:00+02_, and is in UTC unless
	it has a zone. _6h_ or _7d_ means that long ago. Only the folders of those days
	and the two next to them are read. Rows without a time are left out.

*--where* _SQL_
	Only the rows that meet a condition. It may be repeated.

*--event* _NAME_
	Only the event of exactly this name, such as _cpu-clock:u_.

*--by* _KEY_,...
	Split the rows by up to eight of _host_, _comm_, _pid_, _event_, _dso_,
	_build_id_, _exe_build_id_, _stack_end_ and _labels.KEY_. *growth* compares each
	group with its own base.

*--children*
	Total weight: a function weighs as much as the stacks that hold it. Inlined
	functions are seen only so.

*--top* _N_
	Only the first _N_ rows of *top*, which has all by default, or of *growth*,
	which has 10.

*--step* _DURATION_
	The unit of time in *trend* and *growth*; _1h_ by default.

*--base* _WHAT_, *--new* _WHAT_
	What *growth* compares. Without them, it is the two halves of the time that is
	asked about. They may be:

	- periods, such as _2024-05-01_ or _2024-05-01..2024-05-08_. Either end may be
	  left out. If only one side is given, the other is all the rest.
	- build IDs of a program or a library. Four digits are enough.
	- labels, such as _track=stable_ and _track=canary_.

*--engine* *duckdb*|*spark*
	DuckDB is the default, and needs no server. It is the program *duckdb*, 1.5 or
	later, as in conda-forge's _duckdb-cli_. For a URL, it downloads the extension
	that it needs, and uses its persistent secrets. Spark is
	_$SPARK\_HOME/bin/spark-sql_, or else the one on the PATH, with your own
	configuration; 4.1 is tested.

*--master* _URL_
	Spark's master. The default is _local[\*]_, and a local one listens only on
	loopback. For a cluster, _STORE_ must be a URL or path that its machines can read.

*-n*, *--dry-run*
	Print the SQL, ready for the engine, and run nothing.

*--csv*, *--json*
	Print CSV, or one JSON object for each row.

*--strict*
	Exit 1 if a file of a local store tells of lost events or missing binaries.
	Without it, that is a warning. A URL's files are not checked for those.

*tracepipe*(7) has the options that all commands share.

# EXIT STATUS

*0*
	Done. An empty answer gets a warning.

*1*
	*--strict* is unmet.

*2*
	Bad usage, no store, no engine, or an error that the engine reports.

*3*
	A file is cut or damaged. The message names it, and nothing is printed. Damage
	inside a column is seen by the questions that read that column.

# WHAT A FLEET COSTS

_make bench ROWS=fleet_ measures these figures; here with DuckDB 1.5 on an AMD EPYC.
Take a host that gives 8,550 samples a minute, as 8 busy cores do at 18 Hz, of a
compiler's very varied stacks. Its minute is a file of 145 kB, or 17 bytes a sample.
Steadier programs take from 1 to 7 bytes a sample.

With a file for every minute, 10,000 such hosts add 2.1 TB and 14.4 million files a
day. A question reads only the columns that it needs. Scaled up from 200 such files,
a whole day takes about 4 CPU hours for *top* or *trend*, 10 for *growth*, 18 for
*stacks* and 36 for *top --children*. That is work for a cluster.

All of it shrinks in proportion. Recording one minute in each hour gives 35 GB a day,
and *top* in four CPU minutes, which suits one machine. Exporting with
*--interval 1h* saves most of the rows of a steady program.

Exporting a recording takes less than twice as long as *trace-fold*(1).

# EXAMPLES

```
trace-fleet --add store run.trace
trace-query store top --top 20 --by labels.service
trace-query store growth
trace-query store growth --base 2222 --new 3333
trace-query store trend parse_header --since 2025-03-07 --by exe_build_id
trace-query store stacks --where "host = 'host001'" | trace-flame >host001.svg
trace-query store sql 'SELECT host, sum(weight) AS ns FROM samples GROUP BY host'
trace-query s3a://profiles/store growth --since 7d --engine spark --master yarn
```

# SEE ALSO

*tracepipe-parquet*(5), *trace-export*(1), *trace-diff*(1), *tracepipe*(7)
