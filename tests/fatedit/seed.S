/* The least that is linked like a CUDA program: code to prune, PTX to compile, and their wrappers. */
	.section .nv_fatbin, "a"
	.balign 8
wide:	.incbin "sm80-sm90-ptx90.fatbin"
other:	.incbin "sm120.fatbin"
text:	.incbin "ptx80.fatbin"

	.section __nv_relfatbin, "a"
	.balign 8
input:	.incbin "sm80.fatbin"

	.section .nvFatBinSegment, "aw"
	.balign 8
	.irp container, wide, other, text, input
	.long 0x466243b1, 1
	.quad \container, 0
	.endr

	.text
	.globl _start
_start:	nop

	.section .note.GNU-stack, "", %progbits
