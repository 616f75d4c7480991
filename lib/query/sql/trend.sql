WITH sums AS (
  SELECT {keys}event, step, sum(weight) AS total, count(DISTINCT host) AS hosts,
    sum(CASE WHEN {is_function} THEN weight ELSE 0 END) AS part,
    sum(CASE WHEN {is_function} THEN samples ELSE 0 END) AS part_samples
  FROM keyed GROUP BY ALL)
SELECT event, replace(substr(CAST(timestamp_micros(step) AS STRING), 1, 19), ' ', 'T') || 'Z' AS time,
  {keys}100 * CAST(part AS DOUBLE) / nullif(total, 0) AS percent, part AS weight,
  part_samples AS samples, hosts
FROM sums
ORDER BY event, {key_order}step NULLS FIRST
