# Completion of nvx for fish.

set -l words (dirname (realpath (status filename)))/words

function __nvx_words --inherit-variable words
    $words (commandline -opc)[2..]
end

complete -c nvx -n '__nvx_words | string length -q' -f -a '(__nvx_words)'
