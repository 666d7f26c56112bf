#compdef kiln kilnd kilnctl
# Completion read from the programs' own --help.
local -a found
if [[ $PREFIX == -* ]]; then
    local command=${words[2]:#-*}
    [[ -z $command && $words[1] == *kilnd ]] && command=serve
    found=($($words[1] $command --help 2>/dev/null | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p'))
elif ((CURRENT == 2)); then
    found=($($words[1] --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\).*/\1/p'))
fi
compadd -a found || _files
