# shellcheck shell=bash
static_library bz2 -- {blocksort,bzlib,compress,crctable,decompress,huffman,randtable}.c
install_headers . bzlib.h
install_license bzip2 LICENSE
