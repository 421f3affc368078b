# Without uv on the PATH, a private copy is installed in .tools/.
UV := $(shell command -v uv || echo .tools/bin/uv)
RUN := $(UV) run --locked
CHECK := $(RUN) --all-extras
# The real Claude Code and Codex, which tests run against a scripted model. Without npm those tests skip.
HOSTS := $(if $(shell command -v npm),.tools/hosts)

# With it, every process that a test starts would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-quick test-postgres lint soak reference messages

run: | $(UV)
	$(RUN) --no-dev python manage.py serve

# Playwright leaves an event loop running, so browser tests get a process of their own.
test: | $(UV) $(HOSTS)
	$(CHECK) pytest -n 2 --ignore tests/browser
	$(CHECK) pytest -n 2 tests/browser

# The packages that lean most on the standard library, without search and the tests that start processes.
test-quick: | $(UV)
	$(RUN) pytest -n 2 -m "not processes" tests/spaces tests/chat tests/xingxi/importing --ignore tests/spaces/search

# Those that touch a database, without the browser, on a throw-away server. Needs PostgreSQL 15 or later installed.
test-postgres: | $(UV)
	$(CHECK) python -m tests.support.cluster pytest -n 2 --ignore tests/browser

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

.tools/hosts:
	npm install --silent --ignore-scripts --prefix $@ @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4

.tools/bin/uv:
	python3 -m pip install --quiet --target .tools uv || (python3 -m venv .tools && .tools/bin/pip install --quiet uv)
