# SPDX-License-Identifier: MIT
#
# Writes <rawpmu.hpp> as one page: its comments and public declarations, without their bodies.

NR == 1 {
	begin_page("rawpmu.hpp", 3, "rawpmu for C++17")
	put(".SH SYNOPSIS")
	verbatim("#include <rawpmu.hpp>")
	put(".SH DESCRIPTION")
	next
}

/^namespace detail/, /^} \/\/ namespace detail/ { next }
/^private:/ { private = 1 }
/^};/ { private = 0 }
private || /^#/ || /^\t\t: / { next }

# A function's body opens on a line of its own, and so does that of a class or a namespace.
/^\t?{$/ && previous !~ /^(class|namespace)/ { closing = $0; sub(/{/, "}", closing) }
closing { if ($0 == closing) closing = ""; next }

{
	sub(/ : [a-z]+_\(.*/, "")
	if (NF || previous)
		verbatim(NF ? $0 : " ")
	previous = $0
}
