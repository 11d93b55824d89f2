# shellcheck shell=bash
# Only SHA-256, Base64 and Base16, which need nothing from Nettle's configure script.
static_library nettle -- sha256.c sha256-compress*.c write-be32.c base64{,url}-encode.c base16-encode.c
IFS=. read -r major minor _ < <(sed -n "s/^PACKAGE_VERSION='\(.*\)'/\1/p" configure)
sed "s/@MAJOR_VERSION@/$major/; s/@MINOR_VERSION@/$minor/; s/@[A-Z_]*@/0/" version.h.in >version.h
install_headers nettle {version,sha2,base64,base16,nettle-types}.h
describe_package nettle -lnettle
install_license nettle COPYING.LESSERv3 COPYINGv3
