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
    [[ $name == "$current"* ]] || continue
    [[ $quoted && $name == *[\'\"\`\$\\!]* ]] && continue
    [[ $quoted ]] || printf -v name %q "$name"
    COMPREPLY+=("$name")
  done < <("${words[0]}" "${server[@]}" --timeout 1 status --names 2>/dev/null)
}

# Bash splits words at colons, and this joins them again. --option=value becomes two words.
_forewarn_words() {
  local word previous=
  for word in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
    if [[ $word == = && ${words[-1]} == --* ]]; then
      words+=("")
    elif [[ $word == [:=] || $previous == [:=] ]]; then
      words[-1]+=$word
    else
      words+=("$word")
    fi
    previous=$word
  done
}

_forewarn() {
  local path=forewarn commands options value='' option word quoted=
  local -a words=() operands server=()
  local -i position=0
  COMPREPLY=()
  _forewarn_words
  _forewarn_enter
  for word in "${words[@]:1:${#words[@]}-2}"; do
    if [[ -n $value ]]; then
      [[ $option == --server ]] && server=(--server "$word")
      value=
    elif [[ $word == -?* ]]; then
      option=$word
      _forewarn_value "$option"
    elif [[ " $commands " == *" $word "* ]]; then
      path+=" $word"
      _forewarn_enter
    else
      position+=1
    fi
  done

  local current=${words[-1]//\\/} kind=${value:-${operands[position]-}}
  [[ $current == [\'\"]* ]] && quoted=yes current=${current:1}
  [[ -z $kind && ${operands[*]} == FILE ]] && kind=FILE
  if [[ -z $value && $current == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$options" -- "$current")
  elif [[ -z $value && -n $commands ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$current")
  elif [[ $kind == '{'* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "${kind//[\{\},]/ }" -- "$current")
  elif [[ $kind == STATION ]]; then
    _forewarn_stations
    # Outside quotes, bash replaces only what follows the last colon.
    [[ $quoted ]] || COMPREPLY=("${COMPREPLY[@]#"${words[-1]%"${words[-1]##*[:=]}"}"}")
  elif [[ $kind == FILE || $kind == DIRECTORY ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -A "${kind,,}" -- "$current")
  fi
  return 0
}

complete -F _forewarn forewarn
