# shellcheck shell=bash
# Bash completion for every SBK program. The program itself is asked, with -help=names, and answers
# with a line for each option, "-NAME<tab>KIND[<tab>a|b]", then with the bare name of each class.

# Sets the caller's program and class: whose options are being typed.
_sbk_find_program() {
    local i
    program=${COMP_WORDS[0]/#\~\//$HOME/} class=''
    for ((i = 1; i < COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        --) [[ $program == *sbk-sweep ]] && program=${program%-sweep} ;;
        -class | --class)
            [[ ${COMP_WORDS[i + 1]} == = ]] && ((i++))
            ((i + 1 < COMP_CWORD)) && class=${COMP_WORDS[i + 1]}
            ;;
        esac
    done
}

# Offers those of its arguments that begin with the caller's $current.
_sbk_offer() {
    local word
    for word; do
        [[ $word == "$current"* ]] && COMPREPLY+=("$word")
    done
}

_sbk_offer_files() {
    mapfile -t COMPREPLY < <(compgen -f -- "$current")
    compopt -o filenames 2>/dev/null
}

_sbk() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local program class name kind choices wanted='' names=() classes=() values=()
    COMPREPLY=()
    # Bash makes three words of --name=value.
    if [[ $current == = ]]; then
        current=''
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    previous=${previous/#--/-}
    _sbk_find_program
    while IFS=$'\t' read -r name kind choices; do
        if [[ $name != -* ]]; then
            classes+=("$name")
            continue
        fi
        [[ $current == --* ]] && names+=("-$name") || names+=("$name")
        [[ $name == "$previous" ]] && wanted=$kind && IFS='|' read -ra values <<<"$choices"
    done < <("$program" ${class:+-class "$class"} -help=names 2>/dev/null </dev/null)

    if [[ $previous == -class || $previous == -expect-class ]]; then
        ((${#classes[@]})) ||
            mapfile -t classes < <("${program%sb[km]*}sbk" -help=names 2>/dev/null | grep -v '^-')
        _sbk_offer "${classes[@]}"
    elif [[ $current == -* ]]; then
        _sbk_offer "${names[@]}"
    elif [[ $wanted == choice ]]; then
        _sbk_offer "${values[@]}"
    elif [[ $wanted == file ]]; then
        _sbk_offer_files
    elif [[ $wanted != value ]]; then
        case ${program##*/} in
        sbk-perl | sbk-dump | sbk-aggregate | sbk-compare) _sbk_offer_files ;;
        *) _sbk_offer "${names[@]}" ;;
        esac
    fi
    return 0
}

complete -F _sbk sbk sbm sbk-run sbk-perl sbk-dump sbk-aggregate sbk-gem sbk-yal sbk-gem-yal \
    sbk-web sbk-compare sbk-sweep
