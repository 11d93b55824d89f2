#!/usr/bin/env bash
# usage: collect-notices.sh DIRECTORY PROGRAM [STATIC_LIBRARY...]
# Writes DIRECTORY/NAME.txt for each library that goes into a wheel with PROGRAM, from the Debian
# package that owns it, along with the full text of the licences that those notices refer to.
set -euo pipefail
shopt -s inherit_errexit

directory=$1
program=$2
shift 2

# Every manylinux system has these, so they stay out of the wheel.
readonly SYSTEM_LIBRARIES='^lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z)\.so'

# dpkg knows a file by /lib or by /usr/lib, though one is a link to the other.
owner_of() {
	local path
	path=$(realpath "$1")
	{ dpkg-query --search "$path" 2>/dev/null || dpkg-query --search "${path#/usr}"; } |
		sed -n '1s/: .*//p'
}

write_notice() {
	local name package
	name=$(basename "$1")
	package=$(owner_of "$1")
	{
		# shellcheck disable=SC2016 # The fields are dpkg's.
		dpkg-query --show --showformat \
			'Built from the Debian source package ${source:Package} ${source:Version}.\n\n' \
			"$package"
		cat "/usr/share/doc/${package%:*}/copyright"
	} >"$directory/${name%%.*}.txt"
}

mkdir -p "$directory"
ldd "$program" | while read -r name arrow path _; do
	if [[ $arrow == "=>" && ! $name =~ $SYSTEM_LIBRARIES ]]; then
		write_notice "$path"
	fi
done
for library; do
	write_notice "$library"
done

for licence in /usr/share/common-licenses/*; do
	if grep -qE "$licence([^-.[:alnum:]]|\.([^0-9]|$)|$)" "$directory"/*.txt; then
		cp -L "$licence" "$directory"
	fi
done
