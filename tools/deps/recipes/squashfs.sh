# shellcheck shell=bash
# The readers of libsquashfs, which is under the LGPL. The tools around it are under the GPL.
features=(WITH_{GZIP,XZ,LZ4,ZSTD} NO_CUSTOM_ALLOC LZMA_API_STATIC)
[[ $SYSTEM == windows ]] || features+=(HAVE_{ALLOCA_H,STRNDUP,STRCHRNUL,FNMATCH,GETOPT,GETOPT_LONG,GETSUBOPT})
printf '#define %s 1\n' "${features[@]}" >include/config.h
static_library squashfs -D_GNU_SOURCE -DSQFS_STATIC -Iinclude -- \
	lib/sqfs/{id_table,super,readdir,inode,frag_table,misc,write_table,meta_writer}.c \
	lib/sqfs/{read_*,meta_reader,data_reader}.c lib/sqfs/{comp,dir_reader}/*.c \
	lib/util/{alloc,array,rbtree}.c lib/compat/{strchrnul,strndup}.c
install_headers sqfs include/sqfs/*.h
describe_package libsquashfs1 -lsquashfs -llzma -lzstd -llz4 -lz
install_license libsquashfs COPYING.md licenses/{LGPLv3,GPLv3}.txt
