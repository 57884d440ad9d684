#compdef schemagate
# Completion of schemagate for zsh. In ~/.zshrc, after compinit: source <(schemagate completion zsh)
_schemagate() {
	local -a offers
	offers=(${(f)"$(${(Q)~words[1]} __complete zsh "${(@)words[2,CURRENT]}" 2>/dev/null)"})
	if (( $#offers )); then
		offers=("${(@)offers/$'\t'/:}")
		_describe schemagate offers
	else
		compset -P '--*='
		_files
	fi
}
if [[ $funcstack[1] == _schemagate ]]; then
	_schemagate "$@"
else
	compdef _schemagate schemagate
fi
