#!/usr/bin/env bash
# Cross-builds libfatbin's dependencies as static libraries for 64-bit Windows 7 and later.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

usage() {
	cat <<'EOF'
usage: build-deps.sh PREFIX

Fills PREFIX/include, PREFIX/lib and PREFIX/licenses, and lists the sources used in
PREFIX/versions.txt. Does nothing if PREFIX is up to date.

  WINDOWS_SOURCES=DIR  Build from DIR/elfutils, DIR/zstd, DIR/lz4, DIR/bzip2, DIR/xz,
                       DIR/libarchive and DIR/jansson (unpacked release archives) where they
                       exist. The others come from Debian's source packages.
  JOBS=N               Run N compilers at once (default: one per processor).

Needs Debian's gcc-mingw-w64-x86-64-win32, libz-mingw-w64-dev, dpkg-dev and make.
EOF
}

readonly HOST=x86_64-w64-mingw32
# The "posix" flavour of the compiler would make thread-local variables need libwinpthread.
readonly CROSS_CC=$HOST-gcc-win32
readonly TARGET_FLAGS=(-D_WIN32_WINNT=0x0601 -DWINVER=0x0601 -D_FILE_OFFSET_BITS=64
	-DWIN32_LEAN_AND_MEAN)
# In build order: libarchive needs the compressors.
readonly DEPENDENCIES=(elfutils jansson lz4 zstd bzip2 xz libarchive)
declare -rA DEBIAN_NAMES=([zstd]=libzstd [xz]=xz-utils)

RECIPE=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
JOBS=${JOBS:-$(nproc)}
WINDOWS_SOURCES=${WINDOWS_SOURCES:-}

say() {
	echo "build-deps: $*" >&2
}

die() {
	say "$*"
	exit 1
}

# Runs a command, showing its output only if it fails. The status is tested afterwards because
# bash ignores "set -e" inside a function that is called as a condition.
quietly() {
	local status

	set +e
	(
		set -e
		"$@"
	) >"$WORK/log" 2>&1
	status=$?
	set -e
	((status == 0)) && return
	tail -n 60 "$WORK/log" >&2
	die "failed: $*"
}

# --- Sources ---

is_user_supplied() {
	[[ -n $WINDOWS_SOURCES && -d $WINDOWS_SOURCES/$1 ]]
}

# Runs apt-get or apt-cache on a sources list and state that are not the system's.
private_apt() {
	"$1" -o Dir::Etc::SourceList="$WORK/apt/sources.list" \
		-o Dir::Etc::SourceParts="$WORK/apt/empty" -o Dir::State::Lists="$WORK/apt/lists" \
		-o Dir::Cache="$WORK/apt/cache" -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

# Prints a deb-src line for each of the machine's Debian repositories.
# shellcheck disable=SC2016 # $(FIELD) is apt's syntax
source_repositories() {
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg

	apt-get indextargets 'Identifier: Packages' 'Origin: Debian' 'Component: main' \
		--format "deb-src [signed-by=$keyring]"' $(REPO_URI) $(RELEASE) main' | sort -u
}

set_up_apt() {
	mkdir -p "$WORK"/apt/{empty,lists/partial,cache}
	source_repositories >"$WORK/apt/sources.list"
	[[ -s $WORK/apt/sources.list ]] ||
		die "apt knows no Debian repository: run apt-get update, or set WINDOWS_SOURCES"
	quietly private_apt apt-get update
}

# Prints the versions of a source package, newest first.
debian_versions() {
	private_apt apt-cache showsrc --only-source "$1" | sed -n 's/^Version: //p' | sort -urV
}

# A mirror can list a version whose files it lacks, so older ones are tried too, with a warning.
fetch_from_debian() {
	local name=$1 package=${DEBIAN_NAMES[$1]:-$1} downloads=$WORK/downloads/$1 version

	[[ -d $WORK/apt ]] || set_up_apt
	mkdir -p "$downloads"
	for version in $(debian_versions "$package"); do
		if (cd "$downloads" && private_apt apt-get -qq source --only-source \
			--download-only "$package=$version" >/dev/null); then
			quietly dpkg-source -x "$downloads/${package}_${version#*:}.dsc" \
				"$WORK/src/$name"
			echo "$name $version (Debian)"
			return
		fi
		say "warning: cannot download $package $version; older versions may lack its fixes"
		echo "# $name $version could not be downloaded"
	done
	die "cannot download the source package $package"
}

# Puts a tree that the build may write to in $WORK/src/NAME, and prints where it came from.
fetch() {
	if is_user_supplied "$1"; then
		cp -R "$WINDOWS_SOURCES/$1/." "$WORK/src/$1"
		chmod -R u+w "$WORK/src/$1"
		echo "$1 (WINDOWS_SOURCES)"
	else
		fetch_from_debian "$1"
	fi
}

# --- Building: each build_NAME runs in its source tree and installs into $STAGE ---

# static_library NAME FLAG... -- SOURCE...
# Calling the compiler directly is much quicker than going through each project's build system.
static_library() {
	local name=$1 flags=()

	shift
	while [[ $1 != -- ]]; do
		flags+=("$1")
		shift
	done
	shift
	mkdir objects
	realpath -z "$@" | (cd objects && xargs -0 -n 1 -P "$JOBS" "$CROSS_CC" -c -O2 -pipe \
		-Werror=implicit-function-declaration "${TARGET_FLAGS[@]}" "${flags[@]}")
	"$HOST-ar" rcsD "$STAGE/lib/lib$name.a" objects/*.o
}

cross_configure() {
	./configure --host="$HOST" --prefix="$STAGE" --libdir="$STAGE/lib" --disable-shared \
		--disable-dependency-tracking CC="$CROSS_CC" CFLAGS="-O2 -pipe" \
		CPPFLAGS="${TARGET_FLAGS[*]} -I$STAGE/include -DLZMA_API_STATIC" \
		LDFLAGS="-L$STAGE/lib" LIBS= PKG_CONFIG=false "$@"
}

# install_license NAME FILE...
install_license() {
	cat "${@:2}" >"$STAGE/licenses/$1.txt"
}

build_elfutils() {
	local compat=$RECIPE/libelf-compat

	# These write files or open them by name, which needs much more of POSIX.
	rm libelf/{elf_update,elf32_updatefile,elf64_updatefile,nlist}.c
	# Newer releases need this file from the project's shared code.
	[[ ! -f lib/eu-search.c ]] || cp lib/eu-search.c libelf
	static_library elf -DHAVE_CONFIG_H -D_GNU_SOURCE -I"$compat" -I"$PWD/libelf" \
		-I"$PWD/lib" -- libelf/*.c "$compat/compat.c"
	cp libelf/{elf,gelf}.h "$STAGE/include"
	# mingw-w64 has no uid_t or gid_t, and typedefs here could clash with a user's.
	sed -E 's/\b[ug]id_t\b/unsigned int/' libelf/libelf.h >"$STAGE/include/libelf.h"
	# The LGPL is a set of additions to the GPL, so it needs both texts.
	install_license libelf COPYING-LGPLV3 COPYING
}

build_jansson() {
	sed -E 's/@json_inline@/inline/; s/@json_have_[a-z_]+@/1/' src/jansson_config.h.in \
		>src/jansson_config.h
	printf '#define %s\n' {HAVE_{STDINT_H,UNISTD_H,ATOMIC_BUILTINS},USE_WINDOWS_CRYPTOAPI}' 1' \
		'DTOA_ENABLED 1' 'INITIAL_HASHTABLE_ORDER 3' >src/jansson_private_config.h
	static_library jansson -DHAVE_CONFIG_H -I"$PWD/src" -- src/*.c
	cp src/jansson{,_config}.h "$STAGE/include"
	install_license jansson LICENSE
}

build_lz4() {
	static_library lz4 -DXXH_NAMESPACE=LZ4_ -- lib/{lz4,lz4hc,lz4frame,xxhash}.c
	cp lib/{lz4,lz4hc,lz4frame}.h "$STAGE/include"
	install_license lz4 lib/LICENSE
}

build_zstd() {
	static_library zstd -DZSTD_DISABLE_ASM -- lib/{common,compress,decompress}/*.c
	cp lib/zstd{,_errors}.h "$STAGE/include"
	install_license zstd LICENSE
}

build_bzip2() {
	static_library bz2 -- {blocksort,bzlib,compress,crctable,decompress,huffman,randtable}.c
	cp bzlib.h "$STAGE/include"
	install_license bzip2 LICENSE
}

build_xz() {
	# With equal times, make does not try to rerun autotools after a patch or a copy.
	find . -type f -exec touch -r configure {} +
	cross_configure --disable-threads --disable-nls --disable-doc --disable-scripts \
		--disable-xz --disable-xzdec --disable-lzmadec --disable-lzmainfo
	MAKEFLAGS='' make -C src/liblzma -j "$JOBS" install
	rm -r "$STAGE/lib/liblzma.la" "$STAGE/lib/pkgconfig"
	install_license xz COPYING
}

build_libarchive() {
	local library

	cross_configure --without-{openssl,mbedtls,nettle,cng,xml2,expat,iconv,lz4,lzo2,libb2} \
		--disable-{bsdtar,bsdcat,bsdcpio,acl,xattr,posix-regex-lib}
	# Without one of these, libarchive would silently run an external program instead.
	for library in Z BZ2 LZMA ZSTD; do
		grep -q "^#define HAVE_LIB$library 1" config.h ||
			die "libarchive's configure did not find lib${library,,}"
	done
	static_library archive -DHAVE_CONFIG_H -DLIBARCHIVE_STATIC -DLZMA_API_STATIC -I"$PWD" \
		-I"$STAGE/include" -- libarchive/*.c
	cp libarchive/archive{,_entry}.h "$STAGE/include"
	install_license libarchive COPYING
}

build() {
	cd "$WORK/src/$1"
	"build_$1"
}

system_zlib() {
	"$CROSS_CC" -print-file-name=libz.a
}

# Beside the system's libz.a lies an import library that -lz prefers; beside this copy none does.
install_zlib() {
	cp "$(system_zlib)" "$STAGE/lib"
	dpkg-query -W -f 'zlib ${Version} (Debian)\n' libz-mingw-w64-dev >>"$STAGE/versions.txt"
	install_license zlib /usr/share/doc/libz-mingw-w64-dev/copyright
}

# The compiler links these runtimes into every program.
install_runtime_licenses() {
	install_license mingw-w64-runtime /usr/share/doc/mingw-w64-common/copyright
	install_license gcc-runtime /usr/share/doc/gcc-mingw-w64-base/copyright \
		/usr/share/common-licenses/GPL-3
}

build_all() {
	local name

	mkdir -p "$WORK/src" "$STAGE"/{include,lib,licenses}
	for name in "${DEPENDENCIES[@]}"; do
		fetch "$name" >>"$STAGE/versions.txt"
	done
	install_zlib
	install_runtime_licenses
	for name in "${DEPENDENCIES[@]}"; do
		say "building $name"
		quietly build "$name"
	done
}

# --- Caching ---

hash_files() {
	(cd "$1" && find "${@:2}" -type f -print0 | sort -z | xargs -0 -r sha256sum)
}

# Covers all that decides the result, except which versions Debian offers today.
fingerprint() {
	local name

	{
		hash_files "$RECIPE" build-deps.sh libelf-compat
		"$CROSS_CC" --version
		sha256sum <"$(system_zlib)"
		for name in "${DEPENDENCIES[@]}"; do
			if is_user_supplied "$name"; then
				hash_files "$WINDOWS_SOURCES" "$name/"
			fi
		done
	} | sha256sum | cut -d ' ' -f 1
}

check_prerequisites() {
	command -v "$CROSS_CC" >/dev/null || die "install gcc-mingw-w64-x86-64-win32"
	[[ -f $(system_zlib) ]] || die "install libz-mingw-w64-dev"
	[[ -z $WINDOWS_SOURCES || -d $WINDOWS_SOURCES ]] ||
		die "WINDOWS_SOURCES is not a directory: $WINDOWS_SOURCES"
}

main() {
	local prefix=${1:-} wanted

	if [[ $prefix == -h || $prefix == --help ]]; then
		usage
		return
	elif [[ $# -ne 1 || -z $prefix || $prefix == -* ]]; then
		usage >&2
		return 2
	fi
	check_prerequisites
	wanted=$(fingerprint)

	# A second run on the same prefix waits for the first, then finds its stamp.
	mkdir -p "$prefix"
	exec 9<"$prefix"
	flock 9
	[[ -f $prefix/.stamp && $(<"$prefix/.stamp") == "$wanted" ]] && return

	# The stamp goes first and comes back last, so an interrupted run never looks complete.
	rm -f "$prefix/.stamp"
	WORK=$(realpath "$(mktemp -d)")
	STAGE=$WORK/stage
	trap 'rm -rf "$WORK"' EXIT
	build_all
	cp -R "$STAGE/." "$prefix"
	echo "$wanted" >"$prefix/.stamp"
	say "done in $SECONDS s"
}

main "$@"
