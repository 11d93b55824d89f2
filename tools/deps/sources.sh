# shellcheck shell=bash
# The sources of the dependencies: the user's, or Debian's, which are kept in $SOURCE_CACHE/NAME as
# they were downloaded, with a file "origin" that names their version.

SOURCE_CACHE=$DEPS_CACHE/sources
declare -rA DEBIAN_NAMES=([zstd]=libzstd [xz]=xz-utils [isa-l]=libisal [squashfs]=squashfs-tools-ng)
# Tried when a mirror lacks the files of the machine's own release.
readonly SPARE_RELEASE=trixie

is_user_supplied() {
	[[ -n $DEPS_SOURCES && -d $DEPS_SOURCES/$1 ]]
}

# private_apt RELEASES PROGRAM ARGUMENT...
# Runs apt-get or apt-cache on a sources list and state that are not the system's.
private_apt() {
	local state=$WORK/apt-$1

	"$2" -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/empty" \
		-o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache" \
		-o APT::Sandbox::User="$(id -un)" "${@:3}"
}

# Prints a deb-src line for each of the machine's Debian repositories.
# shellcheck disable=SC2016 # $(FIELD) is apt's syntax
own_repositories() {
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg

	apt-get indextargets 'Identifier: Packages' 'Origin: Debian' 'Component: main' \
		--format "deb-src [signed-by=$keyring]"' $(REPO_URI) $(RELEASE) main' | sort -u
}

spare_repositories() {
	own_repositories | sed -En "s/ [a-z]+(-security)? main$/ $SPARE_RELEASE\1 main/p" | sort -u
}

set_up_apt() {
	local state=$WORK/apt-$1

	[[ -d $state ]] && return
	mkdir -p "$state"/{empty,lists/partial,cache}
	"$1_repositories" >"$state/sources.list"
	[[ -s $state/sources.list ]] ||
		die "apt knows no Debian repository: run apt-get update, or set DEPS_SOURCES"
	quietly private_apt "$1" apt-get update
}

# Prints the versions of a source package, newest first.
debian_versions() {
	private_apt "$1" apt-cache showsrc --only-source "$2" | sed -n 's/^Version: //p' | sort -urV
}

# A mirror can list a version whose files it lacks, so others are tried too, with a warning.
download() {
	local name=$1 package=${DEBIAN_NAMES[$1]:-$1} directory=$SOURCE_CACHE/$1 missed='' releases version

	for releases in own spare; do
		set_up_apt "$releases"
		for version in $(debian_versions "$releases" "$package"); do
			rm -rf "$directory"
			mkdir "$directory"
			if (cd "$directory" && private_apt "$releases" apt-get -qq source \
				--only-source --download-only "$package=$version" &>/dev/null); then
				echo "Debian's source package $package $version$missed" >"$directory/origin"
				return
			fi
			say "warning: cannot download $package $version; another version may lack its fixes"
			missed+="; $version could not be downloaded"
		done
	done
	die "cannot download the source package $package"
}

# The builds for all targets share the cache, so they take turns.
fetch_sources() (
	mkdir -p "$SOURCE_CACHE"
	exec 8<"$SOURCE_CACHE"
	flock 8
	for name; do
		is_user_supplied "$name" || [[ -f $SOURCE_CACHE/$name/origin ]] || download "$name"
	done
)

# copy_source NAME DIRECTORY
copy_source() {
	if is_user_supplied "$1"; then
		cp -R "$DEPS_SOURCES/$1/." "$2"
		chmod -R u+w "$2"
	else
		quietly dpkg-source --no-copy -x "$SOURCE_CACHE/$1"/*.dsc "$2"
	fi
}

source_fingerprint() {
	if is_user_supplied "$1"; then
		hash_tree "$DEPS_SOURCES/$1"
	else
		cat "$SOURCE_CACHE/$1/origin"
	fi
}

describe_sources() {
	local name

	for name; do
		if is_user_supplied "$name"; then
			echo "$name: supplied by whoever built this"
		else
			echo "$name: $(<"$SOURCE_CACHE/$name/origin")"
		fi
	done
}
