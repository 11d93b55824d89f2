# shellcheck shell=bash
# The compiler for $TARGET, and the commands that recipes are written in. A recipe runs in its
# source tree and installs into $PREFIX.

set_up_toolchain() {
	TARGET_FLAGS=(-O2 -pipe -D_FILE_OFFSET_BITS=64)
	if [[ $TARGET == windows ]]; then
		set_up_mingw
	else
		set_up_old_glibc
	fi
	[[ $TARGET == aarch64 ]] || command -v nasm >/dev/null || die "install nasm"
}

set_up_mingw() {
	SYSTEM=windows
	TRIPLE=x86_64-w64-mingw32
	# The "posix" flavour of the compiler would make thread-local variables need libwinpthread.
	TARGET_CC=$TRIPLE-gcc-win32
	TARGET_FLAGS+=(-D_WIN32_WINNT=0x0601 -DWINVER=0x0601 -DWIN32_LEAN_AND_MEAN)
	command -v "$TARGET_CC" >/dev/null || die "install gcc-mingw-w64-x86-64-win32"
}

# The machine's gcc, on the headers and libraries of an older glibc.
set_up_old_glibc() {
	local sysroot=$PREFIX/sysroot

	SYSTEM=linux
	TRIPLE=$TARGET-linux-gnu
	TARGET_CC=$PREFIX/bin/cc
	TARGET_FLAGS+=(-fPIC -ffunction-sections -fdata-sections -fstack-protector-strong
		-D_FORTIFY_SOURCE=2)
	command -v "$TRIPLE-gcc" >/dev/null || die "install gcc-${TRIPLE/_/-}"
	[[ -d $sysroot ]] || quietly "${PYTHON:-python3}" "$HERE/sysroot.py" "$TARGET" "$sysroot"
	# --sysroot alone leaves a cross compiler's own glibc first in its searches.
	cat >"$WORK/cc" <<EOF
#!/bin/sh
exec $TRIPLE-gcc --sysroot='$sysroot' -nostdinc -isystem '$("$TRIPLE-gcc" -print-file-name=include)' \\
	-isystem '$sysroot/usr/include' -B'$sysroot/usr/lib64' -Wl,-rpath-link,'$sysroot/lib64' \\
	-static-libgcc "\$@"
EOF
	chmod +x "$WORK/cc"
	mv "$WORK/cc" "$TARGET_CC"
}

# The compiler links these runtimes into every program.
install_runtime_licenses() {
	local gcc

	if [[ $SYSTEM == windows ]]; then
		install_license mingw-w64-runtime /usr/share/doc/mingw-w64-common/copyright
		gcc=/usr/share/doc/gcc-mingw-w64-base/copyright
	else
		gcc=/usr/share/doc/libgcc-s1/copyright
	fi
	install_license gcc-runtime "$gcc" /usr/share/common-licenses/GPL-3
}

# static_library NAME FLAG... -- SOURCE...
# Calling the compiler directly is much quicker than going through each project's build system.
# Objects that are in objects/ already join the library.
static_library() {
	local name=$1 flags=()

	shift
	while [[ $1 != -- ]]; do
		flags+=("$1")
		shift
	done
	shift
	mkdir -p objects
	# shellcheck disable=SC2016 # expanded by the inner shell
	printf '%s\0' "$@" | xargs -0 -P "$JOBS" -I{} bash -c '"$@" -c "$0" -o "objects/${0//\//-}.o"' \
		{} "$TARGET_CC" -Werror=implicit-function-declaration "${TARGET_FLAGS[@]}" \
		"${flags[@]}" -I"$PREFIX/include"
	rm -f "$PREFIX/lib/lib$name.a"
	"$TRIPLE-ar" rcsD "$PREFIX/lib/lib$name.a" objects/*.o
}

cross_configure() {
	./configure --host="$TRIPLE" --prefix="$PREFIX" --libdir="$PREFIX/lib" --disable-shared \
		--disable-dependency-tracking CC="$TARGET_CC" CFLAGS="${TARGET_FLAGS[*]}" \
		CPPFLAGS="-I$PREFIX/include -DLZMA_API_STATIC" LDFLAGS="-L$PREFIX/lib" LIBS= \
		PKG_CONFIG=false "$@"
}

# install_headers DIRECTORY FILE...
install_headers() {
	install -D -m 644 -t "$PREFIX/include/$1" "${@:2}"
}

# install_license NAME FILE...
install_license() {
	cat "${@:2}" >"$PREFIX/licenses/$1.txt"
}

# describe_package NAME LIBRARY...
# Lets the Makefile ask pkg-config for these libraries as it asks for the system's.
describe_package() {
	# shellcheck disable=SC2016 # expanded by pkg-config
	printf '%s\n' "Name: $1" 'Description: A dependency of libfatbin' 'Version: 0' \
		'Cflags: -isystem ${pcfiledir}/../../include' \
		'Libs: -L${pcfiledir}/.. '"${*:2}" >"$PREFIX/lib/pkgconfig/$1.pc"
}
