# Turns the rows of signatures.tbl into initializers of struct syscall_signature.
/^[_a-z]/ {
	printf "{ \"%s\", KIND_%s, %d, {", $1, toupper($2), NF - 2
	for (i = 3; i <= NF; i++) {
		split($i, parts, ":")
		printf " { \"%s\", KIND_%s },", parts[1], toupper(parts[2])
	}
	print " } },"
}
