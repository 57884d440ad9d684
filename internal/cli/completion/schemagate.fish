# Completion of schemagate for fish: schemagate completion fish > ~/.config/fish/completions/schemagate.fish
function __schemagate_offers
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    command $words[1] __complete fish $words[2..-1] "$current" 2>/dev/null
end
complete -c schemagate -e
complete -c schemagate -n '__schemagate_offers | string length -q' -f -a '(__schemagate_offers)'
