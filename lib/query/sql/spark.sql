SET TIME ZONE 'UTC';
CREATE TEMPORARY VIEW stored USING parquet
OPTIONS (path {files}{base_path}, ignoreCorruptFiles 'false', ignoreMissingFiles 'false');
