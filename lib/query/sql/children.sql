-- A row for each function of a stack, which is taken apart only once.
CREATE TEMPORARY VIEW named AS
SELECT keyed.*, name, '' AS own_build_id
FROM keyed JOIN (
  SELECT stack_id, replace(frame, chr(92) || 'x3b', chr(59)) AS name
  FROM (
    SELECT stack_id, explode(array_distinct(stack)) AS frame
    FROM (SELECT stack_id, any_value(stack) AS stack FROM samples GROUP BY stack_id))
) AS functions ON functions.stack_id = keyed.stack_id;
