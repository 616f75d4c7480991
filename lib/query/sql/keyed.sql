CREATE TEMPORARY VIEW keyed AS
SELECT {key_values}event, concat_ws(chr(59), {key_frames}event) AS cohort,
  coalesce(host, '') AS host, comm, coalesce(comm, '') AS program, labels, build_id, exe_build_id,
  sym, stack, stack_id, samples, {weight} AS weight,
  time, unix_micros(time) - unix_micros(time) % {step} AS step
FROM samples;
