-- The functions that grew, by host and step, with the builds in which they ran most.
WITH terms AS (
  SELECT cohort, name, period, host, step, side, total, total * coalesce(share, 0) AS expected,
    0 AS weight, NULL AS builds
  FROM totals JOIN (SELECT cohort, name, period FROM grown) AS chosen USING (cohort)
  LEFT JOIN shares USING (cohort, name, peers) WHERE past > 0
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
suspects AS (
  SELECT *, sum(excess) OVER build AS cost, sum(excess) OVER build / sum(total) OVER build AS rate,
    sqrt(period * sum(weight) OVER build) AS noise
  FROM excesses WINDOW build AS (PARTITION BY cohort, name, builds)),
blamed AS (
  SELECT *, excess - least_rate * total AS surplus, CASE WHEN side = 'new' THEN 1 ELSE 0 END AS is_new
  FROM (
    SELECT *, max_by(rate, cost) OVER (PARTITION BY cohort, name) / 2 AS least_rate
    FROM suspects WHERE cost > 3 * noise) AS rated
  WHERE rate >= least_rate),
-- So is a host. It began at the step from which on the surplus adds up to most.
judged AS (
  SELECT *, sum(surplus) OVER later AS rest, sum(is_new * surplus) OVER machine > 0 AND
    sum(is_new * excess) OVER machine > 3 * sqrt(period * sum(is_new * weight) OVER machine) AS is_slower
  FROM blamed
  WINDOW later AS (PARTITION BY cohort, name ORDER BY step DESC NULLS LAST),
    machine AS (PARTITION BY cohort, name, host)),
causes AS (
  SELECT cohort, name, max_by(step, CASE WHEN step IS NOT NULL THEN rest END) AS began,
    array_sort(collect_set(nullif(split_part(builds, '/', 1), ''))) AS exe_build_ids,
    array_sort(collect_set(nullif(split_part(builds, '/', 2), ''))) AS build_ids,
    array_sort(collect_set(CASE WHEN is_slower THEN nullif(host, '') END)) AS hosts
  FROM judged GROUP BY cohort, name)

SELECT event, 100 * expected / whole AS base_percent, 100 * actual / whole AS new_percent,
  100 * (actual - expected) / whole AS change_percent,
  replace(substr(CAST(timestamp_micros(began) AS STRING), 1, 19), ' ', 'T') || 'Z' AS began,
  {keys}name AS sym, exe_build_ids, build_ids, hosts
FROM grown LEFT JOIN causes USING (cohort, name)
ORDER BY event, place
