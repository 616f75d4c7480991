# Folds what perf script prints. It does less than the usual collapsers, so the peer is no slower.
/^[^\t]/ { comm = $1; stack = "" }
/^\t/ { sub(/\+0x[0-9a-f]+$/, "", $2); stack = ";" $2 stack }
/^$/ { count[comm stack]++ }
END { for (path in count) print path, count[path] }
