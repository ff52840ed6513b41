# SPDX-License-Identifier: MIT
# What both generators of man pages share. Each writes to the file named by `page`.

function put(text) {
	print text >page
}

function escape(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	return "\\&" text
}

# Wraps each match of a pattern, less its first `skip` characters, in a font.
function mark(text, pattern, skip, font,    done) {
	while (match(text, pattern)) {
		done = done substr(text, 1, RSTART - 1) "\\f" font \
			substr(text, RSTART + skip, RLENGTH - skip) "\\fR"
		text = substr(text, RSTART + RLENGTH)
	}
	return done text
}

function verbatim(text,    lines, count, i) {
	count = split(text, lines, "\n")
	put(".nf")
	for (i = 1; i <= count; i++) {
		gsub(/\t/, "    ", lines[i])
		put(escape(lines[i]))
	}
	put(".fi")
}

function begin_page(name, section, summary) {
	if (page)
		close(page)
	page = folder "/man" section "/" name "." section
	put(".TH " toupper(name) " " section " \"\" \"rawpmu " version "\" \"rawpmu manual\"")
	put(".ad l\n.nh\n.SH NAME\n" name " \\- " substr(escape(summary), 3))
}
