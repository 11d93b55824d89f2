# shellcheck shell=bash
if [[ $SYSTEM == windows ]]; then
	# These write files or open them by name, which needs much more of POSIX.
	rm libelf/{elf_update,elf32_updatefile,elf64_updatefile,nlist}.c
	cp "$HERE/libelf-windows/compat.c" libelf
fi
# Newer releases need this file from the project's shared code.
[[ ! -f lib/eu-search.c ]] || cp lib/eu-search.c libelf
static_library elf -DHAVE_CONFIG_H -D_GNU_SOURCE -I"$HERE/libelf-$SYSTEM" -Ilibelf -Ilib -- libelf/*.c

install_headers . libelf/{gelf,libelf,elf}.h
if [[ $SYSTEM == windows ]]; then
	# mingw-w64 has no uid_t or gid_t, and typedefs here could clash with a user's.
	sed -Ei 's/\b[ug]id_t\b/unsigned int/' "$PREFIX/include/libelf.h"
fi
describe_package libelf -lelf -lz
# The LGPL is a set of additions to the GPL, so it needs both texts.
install_license libelf COPYING-LGPLV3 COPYING
