-- Each cohort, which is an event and a value of every key, is compared on its own. Results that
-- are used twice are kept, since Spark would otherwise plan and run them twice.
{keep} halves AS SELECT (min(unix_micros(time)) + max(unix_micros(time))) / 2 AS middle FROM samples;

-- Like is compared with like: a host with its own past or, if it has none, each of its
-- programs with the past of that program on all hosts. Those are its peers.
{keep} totals AS
SELECT *, CASE WHEN host_past > 0 THEN 'host ' || host ELSE 'comm ' || program END AS peers,
  CASE WHEN host_past > 0 THEN host_past ELSE program_past END AS past
FROM (
  SELECT *,
    sum(CASE WHEN side = 'base' THEN total END) OVER (PARTITION BY cohort, host) AS host_past,
    sum(CASE WHEN side = 'base' THEN total END) OVER (PARTITION BY cohort, program) AS program_past
  FROM (
    SELECT {keys}event, cohort, host, program, step, side, CAST(sum(weight) AS DOUBLE) AS total,
      sum(samples) AS samples
    FROM (SELECT *, {side} AS side FROM keyed) AS sided GROUP BY ALL) AS steps) AS pasts;

CREATE TEMPORARY VIEW places AS
SELECT DISTINCT cohort, host, program, peers, host_past, program_past FROM totals WHERE past > 0;

{keep} sums AS
SELECT * FROM (
  SELECT cohort, host, program, name, side, CAST(sum(weight) AS DOUBLE) AS weight
  FROM (SELECT *, {side} AS side FROM named) AS sided GROUP BY ALL) AS functions
JOIN places USING (cohort, host, program) WHERE weight > 0;

CREATE TEMPORARY VIEW shares AS
SELECT cohort, name, CASE WHEN is_host THEN 'host ' || host ELSE 'comm ' || program END AS peers,
  sum(weight / CASE WHEN is_host THEN host_past ELSE program_past END) AS share
FROM sums CROSS JOIN (VALUES (true), (false)) AS kinds (is_host) WHERE side = 'base' GROUP BY ALL;

-- What each function weighs now, and what it would weigh had its shares stayed as they were.
-- Its samples are a Poisson count on both sides, so a short past gives a large variance.
{keep} grown AS
WITH presents AS (
  SELECT *, sum(present) OVER (PARTITION BY cohort) AS whole,
    sum(present) OVER (PARTITION BY cohort) / sum(samples) OVER (PARTITION BY cohort) AS period
  FROM (
    SELECT {keys}event, cohort, peers, max(past) AS past, sum(total) AS present, sum(samples) AS samples
    FROM totals WHERE side = 'new' AND past > 0 GROUP BY ALL) AS new_totals),
pairs AS (
  SELECT cohort, peers, name, sum(actual) AS actual, sum(share) AS share
  FROM (
    SELECT cohort, peers, name, 0 AS actual, share FROM shares
    UNION ALL
    SELECT cohort, peers, name, weight, 0 FROM sums WHERE side = 'new') AS sides
  GROUP BY ALL),
changes AS (
  SELECT {keys}event, cohort, name, max(whole) AS whole, max(period) AS period,
    sum(actual) AS actual, sum(share * present) AS expected,
    sum(greatest(actual, share * present) * (1 + present / past)) AS variance
  FROM pairs JOIN presents USING (cohort, peers) GROUP BY ALL)
SELECT * FROM (
  SELECT *, row_number() OVER (
    PARTITION BY event ORDER BY round(actual - expected) DESC, cohort, name) AS place
  FROM changes WHERE actual - expected > 4.5 * sqrt(variance * period)) AS ranked
WHERE place <= {rows};
