// SPDX-License-Identifier: MIT
#include "command.h"
static int run(int argc, char **argv)
{
	return usage_error("not written yet");
}
COMMAND(access, .name = "access", .summary = "set who may use the registers", .help = "",
	.run = run);
