"""CPU seconds for contingency tables: python benchmarks/tables.py"""

import random
import time
from fractions import Fraction

import mpmath
import sympy
from scipy.stats.contingency import odds_ratio

import infogeo_sym as ig

Table = ig.ContingencyTable


def timed(call):
    start = time.process_time()
    result = call()
    return time.process_time() - start, result


def random_counts(rows, columns, most):
    generator = random.Random(rows * columns * most)
    return [[generator.randint(most // 3, most) for _ in range(columns)] for _ in range(rows)]


def exact_means():
    primes, sums = list(sympy.primerange(100)), [100, 200, 300, 400, 500]
    rows, columns = [15 * n for n in (130, 170, 353)], [15 * n for n in (90, 119, 444)]
    cases = {
        "3x3, total 9,795": (rows, columns, [["17/100", 1, 10], ["7/50", 1, "33/10"], [1, 1, 1]]),
        "3x3, two equal columns": (rows, columns, [[1, 1, 10], [3, 3, 7], [1, 1, 1]]),
        "5x5, total 1,500": (
            sums,
            sums,
            [[Fraction(1, primes[5 * i + j]) for j in range(5)] for i in range(5)],
        ),
        "2x3, total 560,000": (
            [130_000, 430_000],
            [360_000, 120_000, 80_000],
            [[1, "1/2", "1/3"], [1, 1, 1]],
        ),
    }
    for name, (rows, columns, p) in cases.items():
        table = Table.from_margins(rows, columns)
        seconds, means = timed(lambda: table.expectation(p))  # noqa: B023
        print(f"exact means, {name}: {seconds:.3f} s, first cell {float(means[0][0]):.12g}")


def two_by_two():
    for scale in 1, 1_000, 1_000_000:
        counts = [[4 * scale, 7 * scale], [32 * scale, 5 * scale]]
        ours, value = timed(lambda: Table(counts).conditional_mle().odds_ratios[0][0])  # noqa: B023
        theirs, peer = timed(lambda: odds_ratio(counts).statistic)  # noqa: B023
        truth = Table(counts).conditional_mle(digits=30).odds_ratios[0][0]
        with mpmath.workdps(30):
            errors = [float(abs(x / truth - 1)) for x in (value, peer)]
        print(
            f"MLE, 2x2, total {48 * scale:,}: {ours:.4f} s, error {errors[0]:.0e}; "
            f"SciPy {theirs:.4f} s, error {errors[1]:.0e}"
        )


def larger_estimates():
    three_way = Table([[[19, 132], [0, 9]], [[11, 52], [6, 97]]], structural_zeros=[(0, 1, 0)])
    print(f"MLE, 2x2x2 with a structural zero, total 326: {timed(three_way.conditional_mle)[0]:.3f} s")
    for rows, columns, most in (
        (2, 20, 3000),
        (3, 3, 10**6),
        (4, 4, 60),
        (5, 5, 80),
        (6, 6, 10),
        (4, 4, 10**4),
    ):
        counts = random_counts(rows, columns, most)
        seconds, _ = timed(Table(counts).conditional_mle)
        print(f"MLE, {rows}x{columns}, total {sum(map(sum, counts)):,}: {seconds:.3f} s")


if __name__ == "__main__":
    Table([[1, 2], [3, 4]]).conditional_mle()
    odds_ratio([[1, 2], [3, 4]])
    exact_means()
    larger_estimates()
    two_by_two()
