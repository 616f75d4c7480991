# shellcheck shell=bash
# Completion for bash. Each command is asked for its options, so none is listed here.

_tracepipe() {
	local command=$1 word=$2 previous=$3 name letter argument options=() goal=()

	# bash splits --weight=samples into three words.
	if [[ $previous == = ]]; then
		previous=${COMP_WORDS[COMP_CWORD - 2]}
	elif [[ $word == = ]]; then
		word=
	fi
	COMPREPLY=()
	[[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]] || return 0

	if [[ ${command##*/} == tracepipe ]] && ((COMP_CWORD == 1)); then
		mapfile -t COMPREPLY < <(compgen -W '@GOALS@' -- "$word")
		return 0
	fi
	[[ ${command##*/} != tracepipe ]] || goal=("${COMP_WORDS[1]}")

	while IFS=$'\37' read -r name letter argument _; do
		options+=("--$name")
		[[ $argument && $argument != \[* ]] || continue
		[[ $previous == "--$name" || ($letter && $previous == "-$letter") ]] || continue
		case $argument in
		*\|*) mapfile -t COMPREPLY < <(compgen -W "${argument//|/ }" -X '[[:upper:]]*' -- "$word") ;;
		DIR) compopt +o default -o dirnames 2>/dev/null ;;
		esac
		return 0
	done < <("${command/#\~/$HOME}" "${goal[@]}" --list-options 2>/dev/null | tr '\t' '\37')
	[[ $word != -* ]] || mapfile -t COMPREPLY < <(compgen -W "${options[*]}" -- "$word")
}

complete -o default -F _tracepipe @COMMANDS@
