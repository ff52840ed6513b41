# SPDX-License-Identifier: GPL-2.0-only
"""The addressing modes of Arm and of Thumb. The assembler adds Thumb's IT instructions."""

from case import both_sides

REGISTERS = [*(f"r{n}" for n in range(13)), "sp", "lr"]
SINGLE = ["ldr r0", "ldrb r0", "ldrh r0", "ldrsb r0", "ldrsh r8", "str r1", "strb r1", "strh r9"]
DOUBLE = ["ldrd r0, r1", "strd r0, r1"]


def addressing():
    for base in REGISTERS[1:]:
        yield from both_sides(f"ldr r0, [{base}, #8]", f"{base} + 8")
    for index in [*REGISTERS[1:13], "lr"]:
        yield from both_sides(f"ldr r0, [r7, {index}]", f"r7 + {index}")
    for use in SINGLE + DOUBLE:
        for offset in 4, 200, -8, -200:
            yield from both_sides(f"{use}, [r2, #{offset}]", f"r2 + {offset}")
            yield from both_sides(f"{use}, [r2, #{offset}]!", f"r2 + {offset}", "r2")
            yield from both_sides(f"{use}, [r2], #{offset}", "r2", f"r2 - {offset}")
    for use in SINGLE:
        yield from both_sides(f"{use}, [r2]", "r2")
        yield from both_sides(f"{use}, [r2, r4]", "r2 + r4")
    for use in "ldr r0", "strb r0":
        yield from both_sides(f"{use}, [r2, #4095]", "r2 + 4095")
        yield from both_sides(f"{use}, [r2, r4, lsl #3]", "r2 + r4 * 8")
    for use in "vldr d0", "vstr s1":
        for offset in 0, 1020, -16:
            yield from both_sides(f"{use}, [r2, #{offset}]", f"r2 + {offset}")
    for use in "ldrex r0", "strex r0, r1", "ldrexd r0, r1", "ldrt r0", "vld1.32 {d0, d1}":
        yield from both_sides(f"{use}, [r2]", "r2")
    yield from both_sides("vld1.64 {d0}, [r2:64]", "r2")
    yield from both_sides("vld1.8 {d0[1]}, [r2]", "r2")
    yield from both_sides("vst1.8 {d0-d3}, [r2]!", "r2", "")
    yield from both_sides("vld1.8 {d0}, [r2], r3", "r2", "")
    for use, offset in ("ldm", 0), ("stm", 0), ("ldmdb", -4), ("stmdb", -4):
        yield from both_sides(f"{use} r2, {{r0, r1, r8}}", f"r2 + {offset}")
        yield from both_sides(f"{use} r2!, {{r0, r1}}", f"r2 + {offset}", "")
    yield from both_sides("vldmia r2!, {d0-d3}", "r2", "")
    yield from both_sides("vstmdb r2!, {d0-d3}", "r2 - 4", "")
    for use, offset in ("push {r4, lr}", -4), ("pop {r4, r5}", 0), ("vpush {d8}", -4), ("vpop {d8}", 0):
        yield from both_sides(use, f"sp + {offset}", "")
    for padding in "", "nop; ":
        for use in "ldr r0", "ldrh r8", "vldr d0":
            yield f"{padding}@{use}, data", "data"
            yield f"{padding}{use}, data; @nop", "data"


def arm_alone():
    yield from both_sides("ldr r0, [r2, -r4]", "r2 - r4")
    yield from both_sides("ldrh r0, [r2, -r4]", "r2 - r4")
    yield from both_sides("ldrd r0, r1, [r2, r4]", "r2 + r4")
    yield from both_sides("str r0, [r2, -r4, lsl #9]", "r2 - (r4 << 9)")
    yield from both_sides("ldr r0, [r2, r4, lsr #7]", "r2 + (r4 >> 7)")
    yield from both_sides("ldrb r0, [r2, r4, asr #7]", "r2 + (signed(r4) >> 7)")
    yield from both_sides("ldr r0, [r2, r4, ror #7]", None)
    yield from both_sides("ldr r0, [r2, r4, rrx]", None)
    yield from both_sides("ldr r0, [r2, r4, lsl #2]!", "r2 + r4 * 4", "")
    yield from both_sides("ldr r0, [r2], -r4, lsl #2", "r2", "")
    yield from both_sides("ldmib r2, {r0, r1}", "r2 + 4")
    yield from both_sides("stmda r2, {r0, r1}", "r2")
    yield "@add r2, r3, r4, lsl r5; ldr r0, [r2]", None
    yield "@add pc, pc, r0, lsl #2; ldr r0, [r2]", None


def thumb_alone():
    yield "@cbz r0, 1f; ldr r2, [r3]; 1: ldr r2, [r4]", "r3"
    yield "@tbb [pc, r0]; .byte 1, 1; ldr r0, [r2]", None
    # The data reads as the first half of an instruction, which would swallow the load.
    yield "b 1f; .short 0xf8d0; 1: ldr r0, [r2]; @nop", "r2"
    yield "ldr.w r0, [r2]; @ = . - 2; ldr r0, [r3]", None


def no_address():
    yield from both_sides("pld [r2]", None)
    yield from both_sides("ldrne r0, [r2]", None)
    yield "@ldreq r0, [r2], #4; ldr r0, [r2]", None
    for leave in "bl data", "blx r3", "bx lr", "svc #0", "mov pc, r3":
        yield f"@{leave}; ldr r0, [r1]", None
    yield "pop {r4, pc}; @nop", None
    yield "ldr r0, [r1]; 1: @subs r2, #1; bne 1b", None


def overwritten():
    for load in ("ldr r2, [r2]", "ldrb r4, [r2, r4]", "ldrd r2, r3, [r3]", "ldm r2, {r1, r2}",
                 "ldrex r2, [r2]"):
        yield f"{load}; @nop", None
    for writer in ("umull r0, r2, r3, r4", "mrc p15, 0, r2, c13, c0, 3", "vmov r0, r2, d0",
                   "movt r2, #1", "moveq r2, r3", "lsl r2, r2, r3", "lsls r2, r3", "rsb r2, r3, #0",
                   "bfi r2, r0, #4, #4", "eor r2, r0, r1, ror #3", "uxtb r2, r3, ror #8",
                   "add r2, pc", "adc r2, r2, r3", "mvn r2, r3"):
        yield f"@{writer}; ldr r0, [r2]", None


def looking_ahead():
    results = {
        "mov r2, r8": "r8", "movs r2, #7": "7", "movw r2, #0x1234": "0x1234",
        "mov r2, #0xff000000": "0xff000000", "adds r2, #8": "r2 + 8", "add r2, r8": "r2 + r8",
        "add r2, sp, #16": "sp + 16", "add r2, r3, r4, lsl #2": "r3 + r4 * 4",
        "subs r2, r3, #1": "r3 - 1", "sub r2, r3, r4, asr #3": "r3 - (signed(r4) >> 3)",
        "ands r2, r3": "r2 & r3", "and r2, r3, #0x3f0": "r3 & 0x3f0", "orr r2, r3, r4": "r3 | r4",
        "eor r2, r3, r3, lsr #17": "r3 ^ r3 >> 17", "mul r2, r3, r4": "r3 * r4",
        "muls r2, r3, r2": "r2 * r3", "mla r2, r3, r4, r5": "r3 * r4 + r5",
        "lsls r2, r3, #5": "r3 << 5", "lsr r2, r8, #5": "r8 >> 5", "asrs r2, r3, #5": "signed(r3) >> 5",
        "uxtb r2, r3": "low(r3, 8)", "uxth r2, r3": "low(r3, 16)",
        "ubfx r2, r3, #9, #14": "low(r3 >> 9, 14)", "cmp r2, r3": "r2", "bxeq lr": "r2",
    }
    for instruction, value in results.items():
        yield f"@{instruction}; str r0, [r1, r2]", f"r1 + ({value})"
    for branch in "bne 1b", "b 1b":
        yield f"1: ldr r0, [r0]; @subs r1, #1; {branch}", "r0"
    yield "@beq 1f; ldr r2, [r3]; 1: ldr r2, [r4]", "r3"
    yield "@b 1f; ldr r2, [r3]; 1: ldr r2, [r4]", "r4"


KINDS = [addressing, no_address, overwritten, looking_ahead]
