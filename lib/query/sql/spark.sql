SET TIME ZONE 'UTC';
SET spark.sql.optimizer.canChangeCachedPlanOutputPartitioning = true;
CREATE TEMPORARY VIEW stored USING parquet
OPTIONS (path {files}{base_path}, ignoreCorruptFiles 'false', ignoreMissingFiles 'false');
