// SPDX-License-Identifier: MIT
/* The frame around a snippet on x86-64. */
#include <elf.h>
#include <string.h>

#include "arch/frame.h"

#ifdef __x86_64__

/* clang-format off */
DEFINE_PIECE(x86_enter,
	"endbr64\n"
	".irp reg, rbx, rbp, r12, r13, r14, r15\n"
	"	push %\\reg\n"
	".endr\n"
	"sub $1032, %rsp\n"
	"stmxcsr 1024(%rsp)\n"
	"fnstcw 1028(%rsp)\n"
	"mov 8(%rdi), %rsi\n"
	"mov 16(%rdi), %rbp\n"
	"mov 24(%rdi), %r14\n"
	"mov (%rdi), %rdi\n"
	".irp reg, eax, ebx, ecx, edx, r8d, r9d, r10d, r11d, r12d, r13d, r15d\n"
	"	xor %\\reg, %\\reg\n"
	".endr");

/* emms empties the x87 stack too. */
DEFINE_PIECE(x86_leave,
	"cld\n"
	"emms\n"
	"fldcw 1028(%rsp)\n"
	"ldmxcsr 1024(%rsp)\n"
	"add $1032, %rsp\n"
	".irp reg, r15, r14, r13, r12, rbp, rbx\n"
	"	pop %\\reg\n"
	".endr\n"
	"ret");

DEFINE_PIECE(x86_fence, "lfence");
DEFINE_PIECE(x86_nop, "nop");
/* clang-format on */

/* AT&T's syntax marks every register and constant, and Intel's uses neither sign. */
static const char *syntax_for(const char *text)
{
	if (strpbrk(text, "%$"))
		return "";
	return ".intel_syntax noprefix";
}

const struct frame *arch_frame(bool is_thumb)
{
	static const struct frame frame = {
		.enter = PIECE(x86_enter),
		.leave = PIECE(x86_leave),
		.fence = PIECE(x86_fence),
		.nop = PIECE(x86_nop),
		.elf_machine = EM_X86_64,
		.syntax_for = syntax_for,
		.pool = "",
		.skip_pool = "",
	};

	if (is_thumb)
		return NULL;
	return &frame;
}

#endif
