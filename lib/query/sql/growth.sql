WITH halves AS (SELECT (min(unix_micros(time)) + max(unix_micros(time))) / 2 AS middle FROM samples),
-- Each cohort, which is an event and a value of every key, is compared on its own.
totals AS (
  SELECT {keys}event, cohort, host, program, step, side, CAST(sum(weight) AS DOUBLE) AS total,
    sum(samples) AS samples
  FROM (SELECT *, {side} AS side FROM keyed) AS sided GROUP BY ALL),
sums AS (
  SELECT cohort, host, program, name, side, CAST(sum(weight) AS DOUBLE) AS weight
  FROM (SELECT *, {side} AS side FROM named) AS sided GROUP BY ALL),

-- Like is compared with like: a host with its own past or, if it has none, each of its
-- programs with the past of that program on all hosts. Those are its peers.
kinds AS (SELECT true AS is_host UNION ALL SELECT false),
pasts AS (
  SELECT cohort, CASE WHEN is_host THEN 'host ' || host ELSE 'comm ' || program END AS peers,
    sum(total) AS past
  FROM totals CROSS JOIN kinds WHERE side = 'base' AND total > 0 GROUP BY ALL),
places AS (
  SELECT cohort, host, program, max(peers) AS peers
  FROM (SELECT DISTINCT cohort, host, program,
      CASE WHEN is_host THEN 'host ' || host ELSE 'comm ' || program END AS peers
    FROM totals CROSS JOIN kinds) AS choices
  JOIN pasts USING (cohort, peers) GROUP BY cohort, host, program),
shares AS (
  SELECT cohort, peers, name, sum(weight) / any_value(past) AS share
  FROM (SELECT *, CASE WHEN is_host THEN 'host ' || host ELSE 'comm ' || program END AS peers
    FROM sums CROSS JOIN kinds WHERE side = 'base') AS base
  JOIN pasts USING (cohort, peers) GROUP BY cohort, peers, name),
presents AS (
  SELECT cohort, peers, past, sum(total) AS present, sum(samples) AS samples
  FROM totals JOIN places USING (cohort, host, program) JOIN pasts USING (cohort, peers)
  WHERE side = 'new' AND total > 0 GROUP BY ALL),
scales AS (
  SELECT cohort, sum(present) AS whole, sum(present) / sum(samples) AS period
  FROM presents GROUP BY cohort),

-- What each function weighs now, and what it would weigh had its shares stayed as they were.
-- Its samples are a Poisson count on both sides, so a short past gives a large variance.
changes AS (
  SELECT cohort, name, sum(actual) AS actual, sum(share * present) AS expected,
    sum(greatest(actual, share * present) * (1 + present / past)) AS variance
  FROM (
    SELECT cohort, peers, name, sum(actual) AS actual, sum(share) AS share
    FROM (
      SELECT cohort, peers, name, 0 AS actual, share FROM shares
      UNION ALL
      SELECT cohort, peers, name, weight, 0
      FROM sums JOIN places USING (cohort, host, program) WHERE side = 'new') AS sides
    GROUP BY ALL) AS pairs
  JOIN presents USING (cohort, peers) GROUP BY ALL),
grown AS (
  SELECT * FROM (
    SELECT *, row_number() OVER (
      PARTITION BY event ORDER BY round(actual - expected) DESC, cohort, name) AS place
    FROM changes JOIN scales USING (cohort)
    JOIN (SELECT DISTINCT {keys}event, cohort FROM totals) AS cohorts USING (cohort)
    WHERE actual - expected > 4.5 * sqrt(variance * period)) AS ranked
  WHERE place <= {rows}),

-- The same for those that grew, by host and step, with the build in which they ran most.
terms AS (
  SELECT cohort, name, period, host, step, side, total, total * coalesce(share, 0) AS expected,
    0 AS weight, NULL AS builds
  FROM totals JOIN places USING (cohort, host, program) JOIN grown USING (cohort)
  LEFT JOIN shares USING (cohort, name, peers)
  UNION ALL
  SELECT cohort, name, period, host, step, side, 0, 0, weight, builds
  FROM (
    SELECT cohort, name, period, host, program, step, side, CAST(sum(weight) AS DOUBLE) AS weight,
      coalesce(exe_build_id, '') || '/' || coalesce(own_build_id, '') AS builds
    FROM (SELECT *, {side} AS side FROM named) AS sided JOIN grown USING (cohort, name)
    GROUP BY ALL) AS found
  JOIN places USING (cohort, host, program)),
cells AS (
  SELECT cohort, name, period, host, step, side, sum(total) AS total, sum(weight) AS weight,
    sum(expected) AS expected, max_by(builds, weight) AS builds
  FROM terms WHERE {is_examined} GROUP BY cohort, name, period, host, step, side),
-- A cell without a sample has no build, so the others are expected to have a little more.
excesses AS (
  SELECT *, weight - coalesce(expected / nullif(1 - exp(-expected / period), 0), 0) AS excess
  FROM cells WHERE weight > 0 AND total > 0),

-- A build is to blame if it is slower by at least half as much as the one that costs most.
builds AS (
  SELECT cohort, name, builds, sum(excess) AS cost, sum(excess) / sum(total) AS rate
  FROM excesses GROUP BY cohort, name, builds
  HAVING sum(excess) > 3 * sqrt(sum(weight * period))),
culprits AS (
  SELECT * FROM (
    SELECT *, max_by(rate, cost) OVER (PARTITION BY cohort, name) / 2 AS least_rate FROM builds) AS rated
  WHERE rate >= least_rate),
blamed AS (
  SELECT cohort, name, period, host, step, side, weight, excess, excess - least_rate * total AS surplus
  FROM excesses JOIN culprits USING (cohort, name, builds)),
hosts AS (
  SELECT cohort, name, array_sort(collect_list(host)) AS hosts
  FROM (
    SELECT cohort, name, host FROM blamed WHERE side = 'new' GROUP BY cohort, name, host
    HAVING sum(surplus) > 0 AND sum(excess) > 3 * sqrt(sum(weight * period))) AS slower
  GROUP BY cohort, name),
-- It began at the step from which on the surplus adds up to most.
onsets AS (
  SELECT cohort, name, max_by(step, rest) AS began
  FROM (
    SELECT cohort, name, step,
      sum(sum(surplus)) OVER (PARTITION BY cohort, name ORDER BY step DESC) AS rest
    FROM blamed WHERE step IS NOT NULL GROUP BY cohort, name, step) AS rests
  GROUP BY cohort, name),
identities AS (
  SELECT cohort, name,
    array_sort(array_distinct(collect_list(nullif(split_part(builds, '/', 1), '')))) AS exe_build_ids,
    array_sort(array_distinct(collect_list(nullif(split_part(builds, '/', 2), '')))) AS build_ids
  FROM culprits GROUP BY cohort, name)

SELECT event, 100 * expected / whole AS base_percent, 100 * actual / whole AS new_percent,
  100 * (actual - expected) / whole AS change_percent,
  replace(substr(CAST(timestamp_micros(began) AS STRING), 1, 19), ' ', 'T') || 'Z' AS began,
  {keys}name AS sym, exe_build_ids, build_ids, hosts
FROM grown LEFT JOIN onsets USING (cohort, name) LEFT JOIN identities USING (cohort, name)
LEFT JOIN hosts USING (cohort, name)
ORDER BY event, place
