# Drops the paragraph breaks that scdoc puts where a heading or an indent makes one.
/^\.PP?$/ { pending = !after_heading; next }
/^\.(S[HS]|RS|IP|TP)( |$)/ { pending = 0 }
{
	if (pending)
		print ".PP"
	pending = 0
	after_heading = /^\.S[HS] /
	print
}
