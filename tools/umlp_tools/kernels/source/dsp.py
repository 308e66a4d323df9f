"""Inner loops and extra steps for Cortex-M4, M7 and M33, compiled with umlp/kernels/viper.py.

Loads stand together because each then takes one cycle. For the same reason a group's offset is
loaded one entry early, which reads just past the list.
"""

from viper import ptr16, ptr32, uint

from umlp.kernels.viper import _LIST, _LIST_SIZE, _TOTAL

from .intrinsics import inner_loop, masked, smladx, smlald, ssub16, uxtb16


def flip(weights: int, size: int) -> int:
    """Make odd bytes signed, or undo that."""
    end = weights + size
    while weights != end:
        ptr32(weights)[0] = ptr32(weights)[0] ^ 0x80008000
        weights += 4
    return 0


def fold(work: int) -> int:
    """Ready the list for dot8_flipped: x0 becomes 256 * x0 - x1, and x2 likewise."""
    entry = work + _LIST
    end = entry + ptr32(work + _LIST_SIZE)[0]
    total = 0
    while entry != end:
        even = ptr32(entry)[1]
        odd = ptr32(entry)[2]
        total = smladx(even, 0x10001, total)
        ptr32(entry)[1] = ssub16(even << 8, odd)
        entry += 12
    ptr32(work + _TOTAL)[0] = total << 8  # only even weights still carry an offset
    return 0


@inner_loop("dot8")
def dot8_flipped(
    weights: int, entry: int, end: int, sum0: int, sum1: int, sum2: int, sum3: int
) -> None:
    # A raw half is w0 + 256 * w1. Times x1, plus w0 * (256 * x0 - x1), that makes 256 times the
    # dot product for one unpacking instead of two. A sum_shift of 8 proves that it fits.
    group = ptr32(entry)[0]
    for unrolled in (4, 1):
        stop = end - 12 * (unrolled - 1)
        while uint(entry) < uint(stop):
            for index in range(unrolled):
                group += weights
                even = ptr32(entry)[3 * index + 1]
                odd = ptr32(entry)[3 * index + 2]
                row0 = ptr32(group)[0]
                row1 = ptr32(group)[1]
                row2 = ptr32(group)[2]
                row3 = ptr32(group)[3]
                group = ptr32(entry)[3 * index + 3]
                sum0 = smladx(row0, odd, sum0)
                sum0 = smladx(uxtb16(row0, 0), even, sum0)
                sum1 = smladx(row1, odd, sum1)
                sum1 = smladx(uxtb16(row1, 0), even, sum1)
                sum2 = smladx(row2, odd, sum2)
                sum2 = smladx(uxtb16(row2, 0), even, sum2)
                sum3 = smladx(row3, odd, sum3)
                sum3 = smladx(uxtb16(row3, 0), even, sum3)
            entry += 12 * unrolled


@inner_loop("dot8")
def dot8(weights: int, entry: int, end: int, sum0: int, sum1: int, sum2: int, sum3: int) -> None:
    group = ptr32(entry)[0]
    while entry != end:
        group += weights
        even = ptr32(entry)[1]
        odd = ptr32(entry)[2]
        row0 = ptr32(group)[0]
        row1 = ptr32(group)[1]
        row2 = ptr32(group)[2]
        row3 = ptr32(group)[3]
        group = ptr32(entry)[3]
        entry += 12
        sum0 = smladx(uxtb16(row0, 0), even, sum0)
        sum0 = smladx(uxtb16(row0, 8), odd, sum0)
        sum1 = smladx(uxtb16(row1, 0), even, sum1)
        sum1 = smladx(uxtb16(row1, 8), odd, sum1)
        sum2 = smladx(uxtb16(row2, 0), even, sum2)
        sum2 = smladx(uxtb16(row2, 8), odd, sum2)
        sum3 = smladx(uxtb16(row3, 0), even, sum3)
        sum3 = smladx(uxtb16(row3, 8), odd, sum3)


@inner_loop("dot4")
def dot4(weights: int, entry: int, end: int, sum0: int, sum1: int, sum2: int, sum3: int) -> None:
    group = ptr32(entry)[0]
    for unrolled in (2, 1):
        stop = end - 12 * (unrolled - 1)
        while uint(entry) < uint(stop):
            for index in range(unrolled):
                group += weights
                even = ptr32(entry)[3 * index + 1]
                odd = ptr32(entry)[3 * index + 2]
                rows01 = ptr32(group)[0]
                rows23 = ptr32(group)[1]
                group = ptr32(entry)[3 * index + 3]
                sum0 = smladx(masked(rows01, 0, 0xF000F), even, sum0)
                sum0 = smladx(masked(rows01, 8, 0xF000F), odd, sum0)
                sum1 = smladx(masked(rows01, 4, 0xF000F), even, sum1)
                sum1 = smladx(masked(rows01, 12, 0xF000F), odd, sum1)
                sum2 = smladx(masked(rows23, 0, 0xF000F), even, sum2)
                sum2 = smladx(masked(rows23, 8, 0xF000F), odd, sum2)
                sum3 = smladx(masked(rows23, 4, 0xF000F), even, sum3)
                sum3 = smladx(masked(rows23, 12, 0xF000F), odd, sum3)
            entry += 12 * unrolled


@inner_loop("dot16")
def dot16(weights: int, values: int, entry: int, end: int, low: int, high: int) -> None:
    offset = ptr16(entry)[0]
    for unrolled in (4, 1):
        stop = end - 2 * (unrolled - 1)
        while uint(entry) < uint(stop):
            for index in range(unrolled):
                group = offset + weights
                offset += values
                x01 = ptr32(offset)[0]
                x23 = ptr32(offset)[1]
                w01 = ptr32(group)[0]
                w23 = ptr32(group)[1]
                offset = ptr16(entry)[index + 1]
                low, high = smlald(low, high, w01, x01)
                low, high = smlald(low, high, w23, x23)
            entry += 2 * unrolled
    high = high << 16 | uint(low) >> 16
