# scdoc writes paragraph breaks that mandoc calls empty. This keeps one, just before the next text.
/^\.PP?$/ { pending = !after_heading; next }
/^\.RE$/ { print; next }
/^\.(S[HS]|IP|TP)( |$)/ { pending = 0 }
{
	if (pending)
		print /^\.(RS|nf|TS)/ ? ".sp" : ".PP"
	pending = 0
	after_heading = /^\.S[HS] /
	print
}
