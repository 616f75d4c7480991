# Drops the paragraph breaks that scdoc puts next to headings and to each other.
/^\.PP?$/ { pending = !after_heading; next }
/^\.S[HS] / { pending = 0 }
{
	if (pending)
		print ".PP"
	pending = 0
	after_heading = /^\.S[HS] /
	print
}
