# Completion of schemagate for bash. In ~/.bashrc: eval "$(schemagate completion bash)"
_schemagate() {
	local word
	COMPREPLY=()
	while IFS=$'\t' read -r word _; do
		COMPREPLY+=("$word")
	done < <("${1/#\~/$HOME}" __complete bash "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _schemagate schemagate
