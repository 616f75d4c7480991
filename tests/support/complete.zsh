# Types each LINE and a tab at the prompt of a new zsh, and prints what the line has become.
# usage: zsh complete.zsh FOLDER-OF-COMPLETIONS LINE...
zmodload zsh/zpty
zpty shell TERM=dumb zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -uD; bindkey -e
keep() { print -r -- \${BUFFER% } >>completed; BUFFER= }; zle -N keep; bindkey '^G' keep; echo rea''dy"
zpty -r shell output '*ready*'
for line in $@[2,-1]; do
	zpty -wn shell "$line"$'\t\a'
done
zpty -w shell "echo do''ne"
zpty -r shell output '*done*'
cat completed
