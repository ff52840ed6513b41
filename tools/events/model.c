// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "events/model.h"

bool choose_model(struct model_choice *choice, int option, const char *argument)
{
	if (option == 'm')
		choice->name = argument;
	else if (option == 'f')
		choice->file = argument;
	return option == 'm' || option == 'f';
}

int open_model(const struct model_choice *choice, struct rawpmu_model **model)
{
	/* Without this, libpfm4 knows only this machine's names. */
	if (choice->name)
		putenv((char *)"LIBPFM_ENCODE_INACTIVE=1");
	return rawpmu_model_open(model, choice->name, choice->file);
}

bool is_here(const struct rawpmu_core_type *core)
{
	const struct rawpmu_core_type *here;

	for (unsigned int i = 0; (here = rawpmu_model_core(NULL, i)); i++)
		if (!strcmp(here->name, core->name))
			return true;
	return false;
}

bool is_arm(const struct rawpmu_core_type *core)
{
	return !strncmp(core->id, "0x", 2);
}

bool is_intel(const struct rawpmu_core_type *core)
{
	return strstr(core->id, "Intel");
}
