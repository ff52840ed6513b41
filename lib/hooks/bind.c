// SPDX-License-Identifier: MIT
/* Fills in the slots through which one file calls another's functions. */
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hooks/bind.h"

#if __SIZEOF_POINTER__ == 8
#define SYMBOL_OF ELF64_R_SYM
#else
#define SYMBOL_OF ELF32_R_SYM
#endif

typedef void slot_fn(const struct dl_phdr_info *file, const char *name, void **slot, void *arg);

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

static void each_slot(const struct dl_phdr_info *file, slot_fn *visit, void *arg)
{
	size_t step = find_tag(file, DT_PLTREL) == DT_RELA ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
	const char *relocations = find_table(file, DT_JMPREL);
	const ElfW(Sym) *symbols = find_table(file, DT_SYMTAB);
	const char *names = find_table(file, DT_STRTAB);
	size_t size = find_tag(file, DT_PLTRELSZ);

	for (size_t at = 0; relocations && symbols && names && at < size; at += step) {
		const ElfW(Rel) *relocation = (const void *)(relocations + at);
		const ElfW(Sym) *symbol = &symbols[SYMBOL_OF(relocation->r_info)];

		visit(file, names + symbol->st_name,
		      (void **)(file->dlpi_addr + relocation->r_offset), arg);
	}
}

struct binding {
	const char *name;
	void *address;
	bool is_called;
};

/* A slot that is not bound yet leads back into its own file. */
static void bind_if_named(const struct dl_phdr_info *file, const char *name, void **slot, void *arg)
{
	struct binding *binding = arg;

	if (strcmp(name, binding->name) != 0)
		return;
	binding->is_called = true;
	if (is_lazy(file) && is_in_file(file, (uintptr_t)*slot))
		*slot = binding->address;
}

static int bind_in_file(struct dl_phdr_info *file, size_t unused, void *binding)
{
	if (!is_in_file(file, (uintptr_t)((struct binding *)binding)->address))
		each_slot(file, bind_if_named, binding);
	return 0;
}

/*
 * The loader binds a hook at its first call, which would add a thousand instructions to whichever
 * function that falls in. LD_BIND_NOW would change the program's other calls too.
 */
bool rp_bind_now(const char *name, void *address)
{
	struct binding binding = { name, address };

	dl_iterate_phdr(bind_in_file, &binding);
	return binding.is_called;
}

/* What the C library allocates for us comes from the program's allocator, and must go back there. */
static void bind_to(const struct dl_phdr_info *file, const char *name, void **slot, void *libc)
{
	if (strstr(name, "alloc") || !strcmp(name, "free") || !strncmp(name, "__cyg_", 6))
		return;
	*slot = dlsym(libc, name) ?: *slot;
}

static int find_own_file(struct dl_phdr_info *file, size_t unused, void *found)
{
	*(struct dl_phdr_info *)found = (struct dl_phdr_info){ file->dlpi_addr, file->dlpi_name,
							       file->dlpi_phdr, file->dlpi_phnum };
	return is_in_file(file, (uintptr_t)find_own_file);
}

/* The loader has made the slots read-only, in whole pages. */
static bool protect_slots(const struct dl_phdr_info *file, int more)
{
	uintptr_t mask = -(uintptr_t)getpagesize();

	for (size_t i = 0; i < file->dlpi_phnum; i++) {
		uintptr_t start = file->dlpi_addr + file->dlpi_phdr[i].p_vaddr;
		uintptr_t end = (start + file->dlpi_phdr[i].p_memsz) & mask;

		if (file->dlpi_phdr[i].p_type == PT_GNU_RELRO)
			return !mprotect((void *)(start & mask), end - (start & mask),
					 PROT_READ | more);
	}
	return true;
}

void rp_bind_to_libc(void)
{
	void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
	struct dl_phdr_info file;

	if (libc && dl_iterate_phdr(find_own_file, &file) && protect_slots(&file, PROT_WRITE)) {
		each_slot(&file, bind_to, libc);
		protect_slots(&file, 0);
	}
	dlerror();
}
