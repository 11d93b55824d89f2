# shellcheck shell=bash
# With equal times, make does not try to rerun autotools after a patch or a copy.
find . -type f -exec touch -r configure {} +
cross_configure --disable-{threads,nls,doc,scripts,xz,xzdec,lzmadec,lzmainfo}
MAKEFLAGS='' make -C src/liblzma -j "$JOBS" install
rm "$PREFIX/lib/liblzma.la"
describe_package liblzma -llzma
install_license xz COPYING
