# shellcheck shell=bash
features=(HAVE_{STDINT_H,UNISTD_H,FCNTL_H,SYS_STAT_H,SYS_TYPES_H,ATOMIC_BUILTINS} DTOA_ENABLED)
if [[ $SYSTEM == windows ]]; then
	features+=(USE_WINDOWS_CRYPTOAPI)
else
	features+=(USE_URANDOM HAVE_{OPEN,CLOSE,READ,GETPID})
fi
sed -E 's/@json_inline@/inline/; s/@json_have_[a-z_]+@/1/' src/jansson_config.h.in \
	>src/jansson_config.h
printf '#define %s\n' "${features[@]/%/ 1}" 'INITIAL_HASHTABLE_ORDER 3' >src/jansson_private_config.h
static_library jansson -DHAVE_CONFIG_H -Isrc -- src/*.c
install_headers . src/jansson{,_config}.h
describe_package jansson -ljansson
install_license jansson LICENSE
