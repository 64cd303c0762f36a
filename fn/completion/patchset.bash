# bash completion for patchset.

_patchset() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} word command='' words
  # bash splits --flag=value into three words.
  if [[ $current == = ]]; then
    current=''
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  local commands='diff explain check install-plugin migrate list test status impact update bundle argocd'
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ " $commands " == *" $word "* ]]; then command=${command:-$word}; fi
  done

  COMPREPLY=()
  case $previous in
    -c | --config | -p | --patch-file | -f | --filename | --exclude | --log-file)
      compopt -o default 2>/dev/null
      return 0
      ;;
    --root | -k | --kustomize | --share)
      compopt -o dirnames 2>/dev/null
      return 0
      ;;
    -n | --namespace | --timeout | --override | --to | --url | --ref | --since) return 0 ;;
    --via) words='plugin exec container' ;;
    --diagnostics) words='text json github' ;;
    --load-restrictor) words='LoadRestrictionsRootOnly LoadRestrictionsNone' ;;
    -o | --output)
      words='text json'
      if [[ $command == list || $command == impact ]]; then words+=' markdown'; fi
      ;;
    *)
      local common='--override --root --load-restrictor --strict --offline --frozen --timeout --verbose --log-file
        --diagnostics --exclude --allow-empty --rewritten-config --help'
      local inputs='--config --patch-file --filename --kustomize --namespace'
      case $command in
        '') words="$common $inputs --in-place --version" ;;
        diff) words="$common $inputs --all" ;;
        explain) words="$common $inputs --all --output" ;;
        check) words="$common --since --output" ;;
        migrate) words="$common --via --check --share --url --ref --output" ;;
        list) words="$common --config --output" ;;
        test) words="$common --update" ;;
        status | impact) words="$common --output" ;;
        update) words="$common --config --to --latest --force --check" ;;
        bundle) words="$common --config" ;;
        *) words=$common ;;
      esac
      if [[ -z $command && $current != -* ]]; then words=$commands; fi
      if [[ $current != -* && ' check migrate list test status impact ' == *" $command "* ]]; then
        compopt -o dirnames 2>/dev/null
        return 0
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -F _patchset patchset
