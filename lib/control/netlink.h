/* SPDX-License-Identifier: MIT */
#ifndef RP_CONTROL_NETLINK_H
#define RP_CONTROL_NETLINK_H

#include <libmnl/libmnl.h>
#include <stdbool.h>

#include "uapi/rawpmu.h"

#define RP_NO_MODULE \
	"rawpmu.ko is not loaded; run 'sudo modprobe rawpmu', or 'rawpmu doctor' if that fails, as it does where module signing is enforced"

bool rp_module_is_loaded(void);

/* One request to the module. The buffer takes the longest one, and then each reply. */
struct rp_request {
	struct nlmsghdr *header;
	uint32_t buffer[4096];
};

/* Add attributes to the header that this returns. */
struct nlmsghdr *rp_request_start(struct rp_request *request, enum rpmu_command command);

/* Calls @attribute, if not NULL, for each one in the reply. An error has the module's own words. */
int rp_request_send(struct rp_request *request, mnl_attr_cb_t attribute, void *arg);

#endif
