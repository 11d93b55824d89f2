# shellcheck shell=bash
static_library lz4 -DXXH_NAMESPACE=LZ4_ -- lib/{lz4,lz4hc,lz4frame,xxhash}.c
install_headers . lib/{lz4,lz4hc,lz4frame}.h
describe_package liblz4 -llz4
install_license lz4 lib/LICENSE
