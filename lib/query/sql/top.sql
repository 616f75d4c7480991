WITH totals AS (SELECT event, sum(weight) AS total FROM keyed GROUP BY event),
sums AS (
  SELECT {keys}event, name, sum(weight) AS weight, sum(samples) AS samples FROM named GROUP BY ALL),
ranked AS (
  SELECT *, row_number() OVER (PARTITION BY event ORDER BY weight DESC, {key_order}name) AS place
  FROM sums)
SELECT event, 100 * CAST(weight AS DOUBLE) / nullif(total, 0) AS percent, weight, samples,
  {keys}name AS sym
FROM ranked JOIN totals USING (event)
WHERE place <= {rows}
ORDER BY event, place
