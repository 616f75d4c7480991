WITH sums AS (
  SELECT {keys}event, comm, stack_id, any_value(stack) AS frames, sum(weight) AS weight
  FROM keyed GROUP BY {keys}event, comm, stack_id),
lines AS (
  SELECT event, weight, concat_ws(chr(59), {key_frames}replace(comm, chr(59), chr(92) || 'x3b'),
    nullif(array_join(frames, chr(59)), '')) AS stack
  FROM sums WHERE weight > 0)
SELECT event, stack, weight FROM lines
ORDER BY stack || ' '
