#!/bin/sh
# `mark FILE` prints where a log ends. `since FILE INODE SIZE SUM` prints what has been written after that mark.
# It runs on the log's own machine, so it keeps to POSIX. Exit code 3 means that lines may be missing.
file=$2

inode_of() {
    # shellcheck disable=SC2012
    ls -diL -- "$1" | awk '{ print $1; exit }'
}

# The checksum of up to 1 KiB that end at an offset. It tells a file that has grown from one that was written anew.
sum_before() {
    length=$(($2 < 1024 ? $2 : 1024))
    [ "$length" -gt 0 ] || return 0
    tail -c "+$(($2 - length + 1))" <"$1" | head -c "$length" | cksum | awk '{ print $1 }'
}

if [ "$1" = mark ]; then
    [ -e "$file" ] || { echo 0 0; exit; }
    size=$(wc -c <"$file") || exit 1
    echo "$(inode_of "$file") $((size)) $(sum_before "$file" "$size")"
    exit
fi

inode=$3 size=$4 sum=${5:-}

# A rotated log has been renamed, or copied and emptied.
is_marked() {
    [ -f "$1" ] && [ -r "$1" ] && [ "$(sum_before "$1" "$size")" = "$sum" ] &&
        { [ "$size" -gt 0 ] || [ "$(inode_of "$1")" = "$inode" ]; }
}

[ "$inode" != 0 ] || exec cat -- "$file"
if is_marked "$file" && [ "$(inode_of "$file")" = "$inode" ]; then
    exec tail -c "+$((size + 1))" -- "$file"
fi
for old in "$file"?* "${file%.*}"?*; do
    if [ "$old" = "$file" ] || ! is_marked "$old"; then continue; fi
    tail -c "+$((size + 1))" <"$old" || exit 1
    # Rotations since then have lower numbers.
    number=${old#"$file".}
    case $number in [1-9] | [1-9][0-9]) ;; *) number=0 ;; esac
    while [ "$((number -= 1))" -gt 0 ]; do cat -- "$file.$number" || exit 1; done
    [ ! -e "$file" ] || exec cat -- "$file"
    exit
done
cat -- "$file" || exit 1
exit 3
