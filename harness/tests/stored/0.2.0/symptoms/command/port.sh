# Ends in the way that the input names.
read -r name
say() { echo "$1" >&2; }
case $name in
    agrees | rejected-by-frozen) echo 1 ;;
    rejected) say -; exit 3 ;;
    rejected-with-message) say 'bad month: 13'; exit 3 ;;
    not-json) echo '1 2' ;;
    repeated-key) echo '{"a":1,"a":2}' ;;
    huge-number) echo 1e999 ;;
    not-utf-8) printf '\377' ;;
    exit-code) exit 7 ;;
    signal) kill -KILL $$ ;;
    unmatched-stderr) say other; exit 3 ;;
    panic) say "thread 'main' panicked at main.rs:1:1:" ;;
    javascript-error) say 'Node.js v20.0.0' ;;
    uncaught-exception) say 'Exception in thread "main"' ;;
    fatal-error) say 'Fatal Python error: Aborted' ;;
    does-not-load) say 'python3: No module named port' ;;
    usage) say 'usage: port' ;;
    traceback) say 'Traceback (most recent call last):'; say KeyError ;;
    unmatched-traceback) say 'Traceback (most recent call last):'; say KeyError; exit 3 ;;
    stack-trace) say '    at main (port.js:1:1)' ;;
    much-output) head -c 68000000 /dev/zero ;;
    much-stderr) head -c 68000000 /dev/zero >&2 ;;
    child-left) sleep 3600 & ;;
esac
