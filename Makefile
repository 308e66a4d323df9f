# Shortcuts for the `umlp` command and the tests. Each sets up what it needs in $(VENV).
#
#   make demo                       train on digits and on whistles, and predict on a virtual board
#   make train DATA=... [MODEL=...] [OPTIONS=...]
#   make flash [MODEL=...] [PORT=...]
#   make predict DATA=... [MODEL=...] [PORT=...]
#   make test [OPTIONS=...]         pytest, on unix MicroPython and each emulated board built
#   make boards                     install emulators and cross compilers, and build the boards
#   make bench [OPTIONS=...]        instructions, cycles and heap on the emulated boards
#   make kernels                    generate the viper kernels and what mip installs anew
#   make lint                       ruff and mypy

PYTHON = python3
VENV = .venv
MODEL = model.umlp
# Set here, so that variables of these common names in the environment are not taken for them.
DATA =
PORT =
OPTIONS =
UMLP_BOARDS ?= build/boards
BOARDS = m0 m3 m4 m7 m33 rv32 rv32noasm lx106 xtensawin m0plain m4packed m7packed

bin = $(VENV)/bin
umlp = $(bin)/umlp
port = $(if $(PORT),--port "$(PORT)")
unix_port = $(bin)/python -m umlp_tools.micropython
for_port = $(VENV)/has-umlp $(if $(filter virtual,$(PORT)),micropython)
demo = build/demo

.PHONY: help demo train flash predict test boards bench kernels lint micropython
.NOTPARALLEL:

help:
	@sed -n '/^$$/q; s/^# \{0,1\}//p' Makefile

demo: export UMLP_VIRTUAL_BOARD = $(demo)/board
demo: $(VENV)/has-demo micropython
	$(bin)/python examples/demo/write_digits.py $(demo)
	$(umlp) train $(demo)/train.csv -o $(demo)/digits.umlp
	$(umlp) flash $(demo)/digits.umlp --port virtual
	$(bin)/python examples/demo/read_digits.py $(demo)/digits.umlp $(demo)/unseen.csv virtual
	$(bin)/python examples/words/write_words.py $(demo)
	$(umlp) train $(demo)/words -o $(demo)/whistles.umlp
	$(bin)/python examples/demo/hear_whistles.py $(demo)/whistles.umlp $(demo)/later virtual
	@echo "For a real board: make flash MODEL=$(demo)/digits.umlp"

train: $(VENV)/has-umlp
	$(umlp) train $(DATA) -o "$(MODEL)" $(OPTIONS)

flash: $(for_port)
	$(umlp) flash "$(MODEL)" $(port) $(OPTIONS)

# Silent, so that stdout holds the predictions alone.
predict: $(for_port)
	@$(umlp) predict "$(MODEL)" $(DATA) $(port) $(OPTIONS)

# The tests start Python hundreds of times. With no bytecode kept, each would compile numpy anew.
test: export PYTHONDONTWRITEBYTECODE =
# Files run in order, or those with a few long tests would come last and leave a core idle.
# conda-forge has the old MicroPython for few machines. Without it, its tests are skipped.
test: $(VENV)/has-dev micropython
	-@$(unix_port) 1.19.1 >/dev/null
	OPENBLAS_NUM_THREADS=1 $(bin)/python -m pytest -n 2 --dist loadfile --no-loadscope-reorder $(OPTIONS)

boards:
	sh tests/boards/packages.sh
	sh tests/boards/build.sh "$(UMLP_BOARDS)" $(BOARDS)
	sh tests/boards/rp2/build.sh "$(UMLP_BOARDS)/pico"

bench: $(VENV)/has-dev micropython
	PYTHONPATH=tests $(bin)/python -m bench $(OPTIONS)

kernels: $(VENV)/has-umlp
	$(bin)/python -m umlp_tools.compiler.layouts
	$(bin)/python -m umlp_tools.builder.generating

lint: $(VENV)/has-dev
	$(bin)/ruff check .
	$(bin)/ruff format --check .
	$(bin)/mypy

micropython: $(VENV)/has-umlp
	@$(unix_port) >/dev/null

$(bin)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"umlp needs Python 3.11 or later: name one, as in make PYTHON=python3.12")'
	@$(PYTHON) -m venv $(VENV)

# has-umlp is the package alone; any other has-NAME adds the extra of that name.
$(VENV)/has-%: pyproject.toml | $(bin)/pip
	@echo "Installing umlp in $(VENV)" >&2
	@$(bin)/pip install --quiet --disable-pip-version-check --no-compile \
		--editable ".$(if $(filter-out umlp,$*),[$*])" >&2
	@touch $@ $(VENV)/has-umlp
