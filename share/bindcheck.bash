# Bash completion for bindcheck(1).
# shellcheck shell=bash disable=SC2154  # _init_completion sets cur, prev and split

_bindcheck_offer() {
    mapfile -t COMPREPLY < <(compgen -P "${2-}" -W "$1" -- "${cur#"${2-}"}")
}

# Complete the value of an option, given its choices or what --help calls it.
_bindcheck_value() {
    case $1 in
    ' '*) _bindcheck_offer "$1" ;;
    FILE) _filedir ;;
    DIR) _filedir -d ;;
    T) _filedir xml ;;
    RULE*) _bindcheck_offer "$rules" "${cur%"${cur##*,}"}" ;;
    KEY=VALUE) _bindcheck_offer "$keys" && compopt -o nospace 2>/dev/null ;;
    esac
}

_bindcheck() {
    # BEGIN GENERATED bash-words
    local commands=' run ps preview plan report explain'
    local rules=' oversubscribed quota singleton expectation incomplete unbound smt-sharing split-numa imbalance uneven-ranks nodes-differ mixed-cores isolated-cpus remote-memory remote-gpu gpu-sharing remote-nic request-mismatch rebound foreign-load contention duplicate-runtime split-cache uneven-cpus idle-cores idle-nodes hostnames default-team untested'
    local keys=' ranks= nodes= hosts= ranks-per-node= threads= cpus-per-rank= cores-per-rank= cpus-per-thread= cpus-per-core= gpus-per-rank= bind= within= thread-bind= exclusive= thread-exclusive= cover= map= cpus= memory='
    local -A options=(
        [probe]=' --threads --no-mpi --measure --dir --timeout --format --output --expect --policy --fail-on --ignore --allowed --app-binds --all --quiet --color --help --version'
        [run]=' --after --ompt --dir --timeout --format --output --expect --policy --fail-on --ignore --allowed --app-binds --all --quiet --color --help --version'
        [ps]=' --name --measure --format --output --expect --policy --fail-on --ignore --allowed --app-binds --all --quiet --color --help --version'
        [preview]=' --topology --cpus --ranks-per-node --threads --gpus --mems --nodes --format --output --expect --policy --fail-on --ignore --allowed --app-binds --all --quiet --color --help --version'
        [plan]=' --topology --ranks-per-node --threads --gpus-per-rank --nodes --launcher --allowed --help --version'
        [report]=' --format --output --expect --policy --fail-on --ignore --allowed --app-binds --all --quiet --color --help --version'
        [explain]=' --help --version'
    )
    local -A arguments=(
        [--threads]='N|auto'
        [--measure]='SECONDS'
        [--after]='SECONDS'
        [--dir]='DIR'
        [--timeout]='SECONDS'
        [--name]='NAME'
        [--measure]='SECONDS'
        [--topology]='T'
        [--cpus]='MASKS'
        [--ranks-per-node]='N'
        [--threads]='N[:N]...'
        [--gpus]='LIST[:LIST]...'
        [--mems]='LIST[:LIST]...'
        [--gpus-per-rank]='N'
        [--nodes]='N'
        [--launcher]=' masks slurm openmpi hydra pals'
        [--format]=' table map json csv junit html policy mpich'
        [--output]='FILE'
        [--expect]='KEY=VALUE'
        [--policy]='FILE'
        [--fail-on]=' error warning never'
        [--ignore]='RULE[,RULE]'
        [--allowed]='LIST'
        [--color]=' auto always never'
    )
    # END GENERATED
    local cur prev words cword split command=probe i
    _init_completion -s || return

    ((cword > 1)) && [[ "$commands " == *" ${words[1]} "* ]] && command=${words[1]}
    for ((i = 1; i < COMP_CWORD; i++)); do
        if [[ $command == run && ${COMP_WORDS[i]} == -- ]]; then
            _command_offset $((i + 1))
            return
        fi
    done
    if [[ $prev && ${arguments[$prev]-} ]]; then
        _bindcheck_value "${arguments[$prev]}"
    elif [[ $split == true ]]; then
        return
    elif [[ $cur == -* ]]; then
        _bindcheck_offer "${options[$command]}"
    elif ((cword == 1)); then
        _bindcheck_offer "$commands"
    elif [[ $command == explain ]]; then
        _bindcheck_offer "$rules"
    elif [[ $command == report ]]; then
        _filedir json
    fi
} && complete -F _bindcheck bindcheck
