SET TIME ZONE 'UTC';
-- The questions call functions by the names that Spark has for them.
CREATE MACRO array_join(list, separator) AS array_to_string(list, separator);
CREATE MACRO collect_set(item) AS coalesce(list(DISTINCT item) FILTER (WHERE item IS NOT NULL), []);
CREATE MACRO explode(list) AS unnest(list);
CREATE MACRO startswith(text, prefix) AS starts_with(text, prefix);
CREATE MACRO timestamp_micros(micros) AS make_timestamptz(CAST(micros AS BIGINT));
CREATE MACRO unix_micros(moment) AS epoch_us(moment);
CREATE TEMPORARY VIEW stored AS
FROM read_parquet({files}, hive_partitioning = true, hive_types_autocast = false);
