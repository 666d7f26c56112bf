# shellcheck shell=bash
# Completion for kiln, kilnd and kilnctl, read from their own --help.
_kiln_complete() {
    local words=
    if [[ $2 == -* ]]; then
        local command=()
        [[ $1 == *kilnd ]] && command=(serve)
        ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} != -* ]] && command=("${COMP_WORDS[1]}")
        words=$("$1" "${command[@]}" --help 2>/dev/null | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
    elif ((COMP_CWORD == 1)); then
        words=$("$1" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\).*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}
complete -o default -F _kiln_complete kiln kilnd kilnctl
