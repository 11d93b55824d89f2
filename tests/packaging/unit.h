/* Puts the file CONTAINER where nvcc puts a unit's fat binary, with the wrapper that points to it.
 */
__asm__(".pushsection .nv_fatbin, \"a\"\n"
	".balign 8\n"
	"1: .incbin \"" CONTAINER "\"\n"
	".popsection\n"
	".pushsection .nvFatBinSegment, \"aw\"\n"
	".balign 8\n"
	".long 0x466243b1, 1\n"
	".quad 1b, 0\n"
	".popsection\n");
