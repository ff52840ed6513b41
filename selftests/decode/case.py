# SPDX-License-Identifier: GPL-2.0-only
"""What the lists of cases share.

A case is a function's text and the address that a sample in it must give. An @ marks the sampled
instruction. The address is None, or a Python expression of the sample's registers and of `data`,
which is the address of that label.
"""


def both_sides(instruction, address, before=None):
    """The sample is just before the access, or just after it, when the address is `before`."""
    yield f"@{instruction}", address
    yield f"{instruction}; @nop", address if before is None else before or None


def signed(value, bits=32):
    value &= (1 << bits) - 1
    return value - (1 << bits) if value >> bits - 1 else value


def low(value, bits=32):
    return value & (1 << bits) - 1
