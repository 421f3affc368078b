# Without uv on the PATH, a private copy is installed in .tools/.
UV := $(shell command -v uv || echo .tools/bin/uv)
RUN := $(UV) run --locked
CHECK := $(RUN) --all-extras

# With it, every process that a test starts would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-quick test-postgres test-real lint soak reference messages

run: | $(UV)
	$(RUN) --no-dev python manage.py serve

# Playwright leaves an event loop running, so browser tests get a process of their own.
test: | $(UV)
	$(CHECK) pytest -n 2 --ignore tests/browser
	$(CHECK) pytest -n 2 tests/browser

# The packages that lean most on the standard library, without search, the extras and the tests that start processes.
test-quick: | $(UV)
	$(RUN) pytest -n 2 -m "not processes" tests/spaces tests/chat tests/xingxi/importing \
		--ignore tests/spaces/search --ignore tests/xingxi/importing/test_ocr.py

# Those that touch a database, without the browser, on a throw-away server. Needs PostgreSQL 15 or later installed.
test-postgres: | $(UV)
	$(CHECK) python -m tests.support.cluster pytest -n 2 --ignore tests/browser

# The real hosts, the MCP conformance suite and llama.cpp, on a network that has only loopback. Needs Linux and micromamba.
test-real: | $(UV) .tools/hosts .tools/small.gguf
	$(CHECK) unshare --net --map-root-user sh -c 'ip link set lo up && pytest tests/real'

lint: | $(UV)
	$(CHECK) ruff check
	$(CHECK) ruff format --check
	$(CHECK) mypy
	$(CHECK) lint-imports
	$(CHECK) python manage.py makemigrations --check --dry-run --settings tests.settings

soak: | $(UV)
	$(CHECK) pytest -n 2 -m soak --ignore tests/browser
	$(CHECK) pytest -n 2 -m soak tests/browser
	$(CHECK) python -m tests.system.soak
	$(CHECK) python -m tests.changes.soak

reference: | $(UV)
	$(CHECK) python -m tests.releases.record

# Needs gettext. The compiled catalogue is committed, so that users do not.
messages: | $(UV)
	$(RUN) python manage.py makemessages --locale zh_Hans --no-location --no-wrap --no-obsolete --ignore tests
	msgfmt --check -o xingxi/locale/zh_Hans/LC_MESSAGES/django.mo xingxi/locale/zh_Hans/LC_MESSAGES/django.po

.tools/programs:
	micromamba create --quiet --yes --prefix $(CURDIR)/$@ --channel conda-forge nodejs=22 "llama.cpp=*=cpu*"

.tools/hosts: | .tools/programs
	PATH="$(CURDIR)/.tools/programs/bin:$$PATH" npm install --silent --ignore-scripts --prefix $@ \
		@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0 \
		@github/copilot-linux-x64@1.0.102 opencode-linux-x64@1.19.6 @qwen-code/qwen-code@0.15.10 \
		@modelcontextprotocol/conformance@0.1.16

.tools/small.gguf: | $(UV)
	HF_HOME=.tools/models $(CHECK) --with gguf python -m tests.real.small_model $@

.tools/bin/uv:
	python3 -m pip install --quiet --target .tools uv || (python3 -m venv .tools && .tools/bin/pip install --quiet uv)
