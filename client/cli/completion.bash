# Bash completion for forewarn. The program fills in the branches from its own definition.

_forewarn_enter() {
  case $path in
    #COMMANDS
  esac
}

_forewarn_value() {
  value=
  case "$path $1" in
    #VALUES
  esac
}

# Names are users' text: they are read line by line and quoted, never expanded.
_forewarn_stations() {
  local name
  while IFS= read -r name; do
    [[ $name == "$current"* ]] && COMPREPLY+=("$(printf %q "$name")")
  done < <("${COMP_WORDS[0]}" "${server[@]}" --timeout 1 status --names 2>/dev/null)
}

_forewarn() {
  local current=${COMP_WORDS[COMP_CWORD]} path=forewarn commands options value word i
  local -a operands server=()
  local -i position=0
  COMPREPLY=()
  _forewarn_enter
  for ((i = 1; i < COMP_CWORD; i++)); do
    word=${COMP_WORDS[i]}
    if [[ $word == [:=] ]]; then
      # Bash splits HOST:PORT and --option=value into three words.
      [[ ${server[-1]-} == "${COMP_WORDS[i - 1]}" ]] && server[-1]+=$word${COMP_WORDS[i + 1]}
      value=TEXT
    elif [[ -n $value ]]; then
      [[ ${COMP_WORDS[i - 1]} == --server ]] && server=(--server "$word")
      value=
    elif [[ $word == -?* ]]; then
      _forewarn_value "$word"
    elif [[ " $commands " == *" $word "* ]]; then
      path+=" $word"
      _forewarn_enter
    else
      position+=1
    fi
  done

  local kind=${value:-${operands[position]-}}
  [[ -z $kind && ${operands[*]} == FILE ]] && kind=FILE
  if [[ -z $value && $current == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$options" -- "$current")
  elif [[ -z $value && -n $commands ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$current")
  elif [[ $kind == '{'* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "${kind//[\{\},]/ }" -- "$current")
  elif [[ $kind == STATION ]]; then
    _forewarn_stations
  elif [[ $kind == FILE ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -f -- "$current")
  fi
  return 0
}

complete -F _forewarn forewarn
