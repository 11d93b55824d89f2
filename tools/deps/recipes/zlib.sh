# shellcheck shell=bash
static_library z -- {adler32,compress,crc32,deflate,inffast,inflate,inftrees,trees,uncompr,zutil}.c
install_headers . zlib.h zconf.h
describe_package zlib -lz
install_license zlib README
