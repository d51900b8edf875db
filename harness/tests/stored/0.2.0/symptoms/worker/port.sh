# A worker that replies in the way that the input names.
reply() { printf 'reply %s %s %s %s\n%send\n' "$mark" "$id" "$1" "${3:-${#2}}" "$2"; }
while read -r verb mark id _; do
    name=hello
    [ "$verb" = run ] && read -r name
    case $name in
        hello) reply ready/1 sh ;;
        agrees) reply output 1 ;;
        number-of-steps) reply output '{"$steps":[{"value":1},{"value":2}]}' ;;
        not-a-value) reply output '{"$tuple":1}' ;;
        exception) reply fault ;;
        crash) reply crashed ;;
        timeout) reply timed-out ;;
        undecodable) reply undecodable ;;
        unencodable) reply unencodable ;;
        panic) reply fault "panicked at src/lib.rs:1:2:" ;;
        no-class) reply raised ;;
        ready) reply ready/1 ;;
        unknown-kind) reply other ;;
        first-line) reply 'output 1' ;;
        length) reply output abc 1 ;;
        much-output) reply output '' 68000000 ;;
        twice) reply output 1; reply output 1 ;;
        wrong-id) id=99; reply output 1 ;;
        much-log) head -c 68000000 /dev/zero >&2; reply output 1 ;;
        closes-stdout) exec sleep 3600 >&- ;;
        exits) exit 7 ;;
        stops-partway) reply output 1 99; exit 7 ;;
    esac
done
