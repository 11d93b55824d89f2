# shellcheck shell=bash
options=(--without-{openssl,mbedtls,nettle,cng,xml2,expat,lzo2,libb2}
	--disable-{bsdtar,bsdcat,bsdcpio,acl,xattr,posix-regex-lib})
[[ $SYSTEM == linux ]] || options+=(--without-iconv)
cross_configure "${options[@]}"
# Without one of these, libarchive would silently run an external program instead.
for library in Z BZ2 LZMA ZSTD LZ4; do
	grep -q "^#define HAVE_LIB$library 1" config.h ||
		die "libarchive's configure did not find lib${library,,}"
done
# The tools do their own reading and writing of files.
rm libarchive/archive_{read_disk,write_disk,disk_acl,read_extract}*.c
static_library archive -DHAVE_CONFIG_H -DLIBARCHIVE_STATIC -DLZMA_API_STATIC -I. -- libarchive/*.c
install_headers . libarchive/archive{,_entry}.h
describe_package libarchive -larchive -llzma -lbz2 -lzstd -llz4 -lz
install_license libarchive COPYING
