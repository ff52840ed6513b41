/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of compat.h that is about netlink, whose headers only netlink.c needs. */
#ifndef RAWPMU_COMPAT_NETLINK_H
#define RAWPMU_COMPAT_NETLINK_H

#include <net/genetlink.h>

#include "compat.h"

/* Linux 5.2 moved the policy from each operation to the family. */
#ifdef HAVE_GENL_FAMILY_POLICY
#define GENL_FAMILY_POLICY(table) .policy = (table)
#define GENL_OP_POLICY(table) .flags = 0
#else
#define GENL_FAMILY_POLICY(table) .hdrsize = 0
#define GENL_OP_POLICY(table) .policy = (table)
#endif

/* Linux 5.2. Before it, that is what a length with no type meant. */
#ifndef NLA_POLICY_MIN_LEN
#define NLA_POLICY_MIN_LEN(length) \
	{                          \
		.len = (length)    \
	}
#endif

/* Gives a failed request its reason, which must be a literal. Returns what the handler should. */
#ifdef NLM_F_ACK_TLVS
static inline int genl_refuse(struct genl_info *info, int err, const char *why)
{
	if (info->extack)
		info->extack->_msg = why;
	return err;
}
#else
/* Linux 4.12 added such reasons. Before it we send the same reply, and EINTR withholds netlink's. */
#define NLM_F_CAPPED 0x100
#define NLM_F_ACK_TLVS 0x200
#define NLMSGERR_ATTR_MSG 1

static inline int genl_refuse(struct genl_info *info, int err, const char *why)
{
	struct nlmsgerr ack = { .error = err, .msg = *info->nlhdr };
	struct sk_buff *skb = nlmsg_new(sizeof(ack) + nla_total_size(strlen(why) + 1), GFP_KERNEL);
	struct nlmsghdr *header;

	if (!skb)
		return err;
	header = nlmsg_put(skb, info->snd_portid, info->snd_seq, NLMSG_ERROR, sizeof(ack),
			   NLM_F_CAPPED | NLM_F_ACK_TLVS);
	if (!header || nla_put_string(skb, NLMSGERR_ATTR_MSG, why)) {
		nlmsg_free(skb);
		return err;
	}
	memcpy(nlmsg_data(header), &ack, sizeof(ack));
	nlmsg_end(skb, header);
	genlmsg_reply(skb, info);
	return -EINTR;
}
#endif

#endif
