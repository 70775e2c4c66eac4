function __snipgate_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    for line in ($words[1] completions --for $words[2..-1] "$typed" 2>/dev/null)
        if test "$line" = :files
            __fish_complete_path "$typed"
        else
            printf '%s\n' $line
        end
    end
end
complete -c snipgate -f -a '(__snipgate_complete)'
