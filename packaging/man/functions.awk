# SPDX-License-Identifier: MIT
#
# Writes a page for each function that has a kernel-doc comment in the headers given, with the
# types and constants that it mentions. Headers are read in blocks, between blank lines.

BEGIN {
	RS = ""
}

FNR == 1 {
	header = FILENAME
	sub(/.*include\//, "", header)
	if (header ~ /\/(api|read|span)\.h/)
		header = "rawpmu.h"
	else
		notes[header] = comment_text(substr($0, index($0, "\n") + 1))
	next
}

{
	documented = /^\/\*\*/
	doc[++blocks] = documented ? comment_text($0) : ""
	code[blocks] = documented ? substr($0, index($0, "*/") + 3) : $0
	home[blocks] = header
	if (doc[blocks] ~ /^[a-z_0-9]+\(\) - /)
		function_block[substr(doc[blocks], 1, index(doc[blocks], "(") - 1)] = blocks
	else
		note_definitions(code[blocks])
}

END {
	for (name in function_block)
		function_page(name, function_block[name])
}

function comment_text(text) {
	text = substr(text, 1, index(text, "*/") - 1)
	sub(/^\/\*+(\n \*)? /, "", text)
	gsub(/\n \* ?/, "\n", text)
	gsub(/\n\t/, " ", text)
	sub(/[ \n]+$/, "", text)
	return text
}

function note_definitions(text,    pattern, word) {
	pattern = "(struct|enum) rawpmu_[a-z_]+ \\{|(#define |\t)RAWPMU_[A-Z_0-9]+|rawpmu_[a-z_]+_fn\\("
	while (match(text, pattern)) {
		word = substr(text, RSTART, RLENGTH)
		text = substr(text, RSTART + RLENGTH)
		gsub(/^(struct|enum|#define) |[\t {(]/, "", word)
		# What a handle holds is not for programs.
		if (word != "rawpmu_counter")
			definition[word] = blocks
	}
}

function prose(text) {
	text = mark(escape(text), "@[a-z_0-9]+", 1, "I")
	return mark(text, "rawpmu_[a-z_0-9]+\\(\\)|RAWPMU_[A-Z_0-9]+", 0, "B")
}

# Prints a comment from its line `first` on.
function describe(text, first,    lines, count, i, line, colon) {
	count = split(text, lines, "\n")
	for (i = first; i <= count; i++) {
		line = lines[i]
		if (line ~ /^@[a-z_0-9.]+: /) {
			colon = index(line, ":")
			put(".TP\n.I " substr(line, 2, colon - 2))
			line = substr(line, colon + 2)
		} else if (sub(/^Return: /, "", line)) {
			put(".SH RETURN VALUE")
		}
		if (line != "")
			put(prose(line))
		else if (lines[i + 1] !~ /^Return: /)
			put(".PP")
	}
}

# Lists the definitions that a block mentions, and those that they mention, in `needed`.
function collect(block,    text, word) {
	text = code[block] " " doc[block]
	while (match(text, "rawpmu_[a-z_0-9]+|RAWPMU_[A-Z_0-9]+")) {
		word = substr(text, RSTART, RLENGTH)
		text = substr(text, RSTART + RLENGTH)
		if (word in function_block && word != name && !seen[word]++)
			related = related ".BR " word " (3),\n"
		if (word in definition && !seen[definition[word]]++) {
			needed[++nr_needed] = definition[word]
			collect(definition[word])
		}
	}
}

function prototype(text) {
	sub(/^RAWPMU_[A-Z]+[ \n]/, "", text)
	sub(/(;|\n\{|[ \t\n]+(__attribute__|RAWPMU_[A-Z]+_;)).*/, "", text)
	gsub(/\n[ \t]+/, "\n\t\t", text)
	return text ";"
}

function function_page(name, block,    summary, i) {
	summary = substr(doc[block], index(doc[block], " - ") + 3)
	sub(/\n.*/, "", summary)
	code[block] = prototype(code[block])
	begin_page(name, 3, summary)
	put(".SH SYNOPSIS")
	verbatim("#include <" home[block] ">\n\n" code[block])
	put(".PP\nBuild with the flags of \\fBpkg\\-config \\-\\-cflags \\-\\-libs rawpmu\\fR.")
	put(".SH DESCRIPTION\n" prose(toupper(substr(summary, 1, 1)) substr(summary, 2) "."))
	describe(doc[block], 2)

	split("", seen)
	nr_needed = 0
	related = ""
	collect(block)
	if (nr_needed)
		put(".SH TYPES AND CONSTANTS")
	for (i = 1; i <= nr_needed; i++) {
		put(".PP")
		verbatim(code[needed[i]])
		describe(doc[needed[i]], 2)
	}
	put(".SH NOTES")
	describe(notes[home[block]], 1)
	if (name != "rawpmu_last_error" && !seen["rawpmu_last_error"])
		related = related ".BR rawpmu_last_error (3),\n"
	put(".SH SEE ALSO\n" related ".BR rawpmu (1)")
}
