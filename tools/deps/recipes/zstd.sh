# shellcheck shell=bash
static_library zstd -- lib/{common,compress,decompress}/*.c lib/decompress/*.S
install_headers . lib/zstd{,_errors}.h
describe_package libzstd -lzstd
install_license zstd LICENSE
