"""`make bench`: what umlp costs on each emulated board. Exits with 1 if a budget is exceeded."""

import sys

import click

from boards import open_device

from . import budgets, cases, chart, float_lists, measure, mlperf, networks

_ROW = "{:40} {:>12} {:>10} {:>7} {:>8} {:>6} {:>10}  {}"


@click.command()
@click.argument("boards", nargs=-1, type=click.Choice(cases.BOARDS + cases.OTHER_BOARDS))
@click.option("--budgets-only", is_flag=True, help="Leave out the cases that have no budget.")
@click.option("--chart", "chart_path", help="Draw the comparison with the peers in this file.")
def main(boards, budgets_only, chart_path):
    costs, missed = {}, []
    for cpu in boards or cases.BOARDS + (() if budgets_only else cases.OTHER_BOARDS):
        with open_device(cpu) as device:
            print(f"\n{cpu}: emulated, {device.target.kernel} kernel; cycles are modelled")
            headings = (
                "instructions",
                "cycles",
                "a MAC",
                "heap",
                "alloc",
                "budget",
                "of best peer",
            )
            print(_ROW.format("", *headings))
            for case in _cases(cpu, budgets_only):
                measured = case.run(device)
                costs[cpu, case.name] = measured.cost
                print(_row(case, measured), flush=True)
                if case.budget and measured.cost > case.budget:
                    missed.append(f"{cpu}: {case.name}")
            for name in budgets.CONVOLUTIONS[cpu] if chart_path and cpu in chart.CPUS else ():
                costs[cpu, name] = mlperf.budgeted(name).on(device).cost
            _print_heap(device)
            for net in "BC":  # A and D do not fit in the largest emulated heap
                spent, allocated, held = float_lists.measure(device, networks.SIZES[net])
                cells = (f"{spent:,}", "", "", f"{held:,}", allocated, "", "")
                print(_ROW.format(f"{net}, lists of floats (not umlp)", *cells))
    if chart_path:
        chart.draw(costs, chart_path)
    if missed:
        sys.exit("Over budget: " + "; ".join(missed))


def _cases(cpu, budgets_only):
    if cpu not in cases.BOARDS:
        return cases.basics()
    return [*cases.budgeted(cpu), *(() if budgets_only else cases.others(cpu))]


def _row(case, measured):
    each = case.sizes and f"{measured.cost / networks.multiply_adds(case.sizes):.2f}"
    ratio = case.peer and f"{measured.cost / case.peer[0]:.2f} ({case.peer[1]})"
    counts = (measured.instructions, measured.cycles, measured.held, case.budget)
    instructions, cycles, held, budget = (f"{count:,}" if count else "" for count in counts)
    cells = (instructions, cycles, each or "", held, measured.allocated, budget, ratio or "")
    return _ROW.format(case.name, *cells)


def _print_heap(device):
    model, rows = networks.byte_case("A")
    measured = measure.inference(device, model, rows[:1], cycles=False)
    beyond = measured.held - len(model.to_bytes())
    small = networks.byte_case("C")[0]
    started, crowded = measure.start_up(device, small), measure.start_up(device, small, 3000)
    print(f"The library holds {started.library:,} bytes, or {measured.library:,} in this program.")
    print(f"A first load of C takes {started.instructions:,} instructions, or")
    print(f"{crowded.instructions:,} beside 3,000 objects.")
    print(f"Net A holds its file plus {beyond:,} bytes (budget {budgets.HEAP_BEYOND_FILE:,}).")


main()
