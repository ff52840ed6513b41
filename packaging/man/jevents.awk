# SPDX-License-Identifier: MIT
#
# Writes the jevents layer's headers as one page. Pages under its functions' names would collide.

NR == 1 {
	begin_page("rawpmu-jevents", 3, "the interfaces of jevents, over rawpmu")
	put(".SH SYNOPSIS")
	verbatim("cc program.c $(pkg-config --cflags --libs rawpmu-jevents)")
}

FNR == 1 {
	count = split(FILENAME, parts, "/")
	put(".SH <" escape(parts[count]) ">")
	next
}

/^#(if|endif|include|define [A-Z_]+_H 1)|^extern "C"|^}$|clang-format/ && !/EVENT_MACROS/ && !inline {
	next
}

{
	inline = /^static inline/ || (inline && !/^}$/)
	if (NF || !gap)
		verbatim(NF ? $0 : " ")
	gap = !NF
}
