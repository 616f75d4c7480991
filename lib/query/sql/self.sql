CREATE TEMPORARY VIEW named AS SELECT *, sym AS name, build_id AS own_build_id FROM keyed;
