# SPDX-License-Identifier: MIT
#
# Turns one --help into the page `name`. Usage lines come first. After them a line that ends in a
# colon heads a section, an indented line is an item or an example, and the rest is prose.

NR == 1 {
	begin_page(name, 1, summary)
	put(".SH SYNOPSIS")
}

!section && sub(/^(Usage:| +or:| +) */, "") {
	put(mark(escape($0), "[A-Z][A-Z]+", 0, "I") "\n.br")
	next
}

!section {
	put(".SH " (section = "DESCRIPTION"))
}

/^$/ {
	in_item = 0
	gap = 1
	next
}

/^[A-Z][a-z ]*:$/ {
	section = toupper(substr($0, 1, length($0) - 1))
	put(".SH " section)
	gap = 0
	next
}

section ~ /^EXAMPLE/ && sub(/^ +/, "") {
	put(escape($0) "\n.br")
	next
}

in_item && /^          / {
	sub(/^ +/, "")
	put(escape($0))
	next
}

sub(/^ +/, "") {
	in_item = 1
	if (!match($0, /  +/))
		match($0, name == "rawpmu" ? " " : "$")
	put(".TP\n\\fB" escape(substr($0, 1, RSTART - 1)) "\\fR")
	if (RLENGTH)
		put(escape(substr($0, RSTART + RLENGTH)))
	next
}

{
	if (gap || in_item)
		put(".PP")
	gap = in_item = 0
	put(escape($0))
}

END {
	put(".SH SEE ALSO")
	count = split(related, pages, " ")
	for (i = 1; i <= count; i++)
		put(".BR " substr(escape(pages[i]), 3) " (1)" (i < count ? "," : ""))
}
