# shellcheck shell=bash
sources=(crc/crc_base.c igzip/{igzip,igzip_inflate,hufftables_c,huff_codes,flatten_ll,encode_df}.c
	igzip/{igzip_base,igzip_icf_base,igzip_icf_body,adler32_base}.c)
if [[ $TARGET == aarch64 ]]; then
	static_library isal -Iinclude -Iigzip -- "${sources[@]}" crc/{crc64_base,crc_base_aliases}.c \
		igzip/{igzip_base_aliases,proc_heap_base}.c
else
	# The assembly routines are chosen at run time, by what the processor has.
	MAKEFLAGS='' make -f Makefile.unx -j "$JOBS" lib units='igzip crc' host_cpu=x86_64 \
		arch="$([[ $SYSTEM == linux ]] || echo mingw)" CC="$TARGET_CC" AR="$TRIPLE-ar" AS=nasm \
		CFLAGS_="${TARGET_FLAGS[*]}" CFLAGS_mingw="${TARGET_FLAGS[*]}" DEBUG= DEBUG_nasm=
	cp bin/isa-l.a "$PREFIX/lib/libisal.a"
fi
install_headers isa-l include/{igzip_lib,crc}.h
describe_package libisal -lisal
install_license isa-l LICENSE
