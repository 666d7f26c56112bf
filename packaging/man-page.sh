#!/bin/sh
# Prints the man page of a program, made from its --help: man-page.sh PROGRAM VERSION
set -eu
program=$1
name=$(basename "$program")

# A row is two spaces, a term, two or more spaces and its text. Deeper lines go on with that text.
to_roff() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' | awk '
        /^$/ { print ".PP"; next }
        /^Usage: / { print ".B " substr($0, 8); next }
        /^  [^ ]/ {
            row = substr($0, 3)
            gap = match(row, /  +/)
            print ".TP\n.B " (gap ? substr(row, 1, gap - 1) : row)
            if (gap) print "\\&" substr(row, gap + RLENGTH)
            next
        }
        { sub(/^ +/, ""); print "\\&" $0 }'
}

overview=$("$program" --help)
echo ".TH $(echo "$name" | tr '[:lower:]' '[:upper:]') 1 \"\" \"kilnd $2\""
printf '%s\n' '.ad l' '.SH NAME'
case $name in
kiln) printf '%s\n' 'kiln \- compile game maps' ;;
kilnd) printf '%s\n' 'kilnd \- compile game maps over HTTP' ;;
*) printf '%s\n' "$name \\- compile game maps on a kilnd server" ;;
esac
echo ".SH DESCRIPTION"
printf '%s\n' "$overview" | to_roff

for command in $(printf '%s\n' "$overview" | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\).*/\1/p' | uniq); do
    help=$("$program" "$command" --help)
    [ "$help" = "$overview" ] && continue
    echo ".SS $name $command"
    printf '%s\n' "$help" | to_roff
done

cat <<'END'
.SH EXIT STATUS
0 done; 1 the input is at fault; 2 wrong usage; 3 a limit was reached; 4 the program's fault or its
environment's.
.SH SEE ALSO
.BR kiln (1),
.BR kilnd (1),
.BR kilnctl (1),
and the manual in share/doc/kilnd.
END
