// SPDX-License-Identifier: MIT
/*
 * The loader binds a hook at its first call, which would add a thousand instructions to whichever
 * function that falls in. LD_BIND_NOW would change the program's other calls too, so we fill in
 * just these slots.
 */
#include <link.h>
#include <stdbool.h>
#include <string.h>

#include "hooks/bind.h"

#if __SIZEOF_POINTER__ == 8
#define SYMBOL_OF ELF64_R_SYM
#else
#define SYMBOL_OF ELF32_R_SYM
#endif

struct binding {
	const char *name;
	void *address;
};

static bool is_in_file(const struct dl_phdr_info *file, uintptr_t address)
{
	for (size_t i = 0; i < file->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &file->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD &&
		    address - (file->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
			return true;
	}
	return false;
}

/* The value of an entry in the file's dynamic section, or 0. */
static uintptr_t find_tag(const struct dl_phdr_info *file, long tag)
{
	const ElfW(Dyn) *entry = NULL;

	for (size_t i = 0; i < file->dlpi_phnum; i++)
		if (file->dlpi_phdr[i].p_type == PT_DYNAMIC)
			entry = (const void *)(file->dlpi_addr + file->dlpi_phdr[i].p_vaddr);
	for (; entry && entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

/* glibc has added the file's bias to these. Where a loader has not, this gives NULL. */
static const void *find_table(const struct dl_phdr_info *file, long tag)
{
	uintptr_t address = find_tag(file, tag);

	return is_in_file(file, address) ? (const void *)address : NULL;
}

static bool is_lazy(const struct dl_phdr_info *file)
{
	return !(find_tag(file, DT_FLAGS) & DF_BIND_NOW) &&
	       !(find_tag(file, DT_FLAGS_1) & DF_1_NOW);
}

static int bind_in_file(struct dl_phdr_info *file, size_t unused, void *data)
{
	size_t step = find_tag(file, DT_PLTREL) == DT_RELA ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
	const char *relocations = find_table(file, DT_JMPREL);
	const ElfW(Sym) *symbols = find_table(file, DT_SYMTAB);
	const char *names = find_table(file, DT_STRTAB);
	size_t size = find_tag(file, DT_PLTRELSZ);
	const struct binding *binding = data;

	if (!relocations || !symbols || !names || !is_lazy(file))
		return 0;
	for (size_t at = 0; at < size; at += step) {
		const ElfW(Rel) *relocation = (const void *)(relocations + at);
		const ElfW(Sym) *symbol = &symbols[SYMBOL_OF(relocation->r_info)];
		void **slot = (void **)(file->dlpi_addr + relocation->r_offset);

		/* A slot that is not bound yet leads back into its own file. */
		if (!strcmp(names + symbol->st_name, binding->name) &&
		    is_in_file(file, (uintptr_t)*slot) &&
		    !is_in_file(file, (uintptr_t)binding->address))
			*slot = binding->address;
	}
	return 0;
}

void rp_bind_now(const char *name, void *address)
{
	struct binding binding = { name, address };

	dl_iterate_phdr(bind_in_file, &binding);
}
