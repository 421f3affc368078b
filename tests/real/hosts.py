"""The real hosts, with an empty home folder and a scripted model on loopback."""

import json
import subprocess
import threading

from tests.support.installation import ROOT

TOOLS = ROOT / ".tools"
PROGRAMS = {
    "claude-code": "@anthropic-ai/claude-code-*/claude",
    "codex": "@openai/codex-*/vendor/*/bin/codex",
    "gemini": ".bin/gemini",
    "copilot": "@github/copilot-linux-x64/copilot",
    "opencode": "opencode-linux-x64/bin/opencode",
    "qwen": ".bin/qwen",
    "conformance": ".bin/conformance",
}


def locate(name):
    return next((TOOLS / "hosts/node_modules").glob(PROGRAMS[name]))


def build_environment(installation, **variables):
    """It has none of Xingxi's variables, as on a person's computer."""
    own = {name: installation.env[name] for name in ("HOME", "TMPDIR", "LANG")}
    return own | {"PATH": f"{TOOLS}/programs/bin:{installation.env['PATH']}", **variables}


def describe_run(host, url):
    """The arguments that go before a prompt, and the variables, with which a host asks the model at an address."""
    provider = f'{{name = "scripted", base_url = "{url}", wire_api = "responses"}}'
    compatible = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}, "models": {"any": {}}}
    return {
        "claude-code": (
            ["--permission-mode", "default", "--allowedTools", "Read,Bash,Agent,mcp__xingxi", "-p"],
            {"ANTHROPIC_AUTH_TOKEN": "any", "ANTHROPIC_BASE_URL": url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
        ),
        "codex": (
            [
                *("exec", "-c", f"model_providers.scripted={provider}", "-c", "model_provider=scripted", "-m", "any"),
                *("--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"),
            ],
            {},
        ),
        "gemini": (
            ["--yolo", "-m", "gemini-2.5-flash", "-p"],
            {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "any", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        ),
        "copilot": (
            ["--allow-all", "-p"],
            {
                "COPILOT_OFFLINE": "true",
                "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
                "COPILOT_MODEL": "any",
                "COPILOT_ALLOW_ALL": "true",  # It trusts the folder then, and runs the project's hooks.
            },
        ),
        "opencode": (
            ["run"],
            {
                "OPENCODE_CONFIG_CONTENT": json.dumps({"model": "scripted/any", "provider": {"scripted": compatible}}),
                "OPENCODE_DISABLE_MODELS_FETCH": "1",
                "npm_config_offline": "true",
            },
        ),
        "qwen": (
            ["--yolo", "--auth-type", "openai", "-p"],
            {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "any", "OPENAI_MODEL": "any"},
        ),
    }[host]


class ClaudeSession:
    def __init__(self, installation, model, folder):
        pipes = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        arguments, variables = describe_run("claude-code", model.url)
        self.process = subprocess.Popen(
            [locate("claude-code"), *pipes, *arguments],
            # Its editor extension drives it by these same pipes.
            env=build_environment(installation, CLAUDE_CODE_ENTRYPOINT="claude-vscode", **variables),
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self.timeout = threading.Timer(90, self.process.kill)

    def __enter__(self):
        self.timeout.start()
        return self

    def __exit__(self, *_error):
        self.process.communicate()
        self.timeout.cancel()

    def say(self, prompt):
        """All that the host has for the person in that turn."""
        message = {"type": "user", "message": {"role": "user", "content": prompt}}
        print(json.dumps(message), file=self.process.stdin, flush=True)
        shown = []
        while not shown or shown[-1]["type"] != "result":
            shown.append(json.loads(self.process.stdout.readline()))
        return json.dumps(shown, ensure_ascii=False)


def run(host, installation, model, folder, prompt, *options):
    """All that a host prints for one prompt."""
    arguments, variables = describe_run(host, model.url)
    done = subprocess.run(
        [locate(host), *options, *arguments, prompt],
        env=build_environment(installation, **variables),
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=90,
    )
    return done.stdout + done.stderr
