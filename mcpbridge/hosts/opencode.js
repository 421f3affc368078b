// Xingxi's plugin for OpenCode. `xingxi connect opencode` writes it, with the hook's command as HOOK.
import { execFile } from "node:child_process";

const TOOLS = ["read", "edit", "write", "multiedit", "bash"];
const HOOK_MS = 10_000;
const NOTICE_MS = 60_000;
// A plugin cannot hold a prompt back, so this goes to the model in the place of a reply to Xingxi.
const HELD = "The user has answered a question from Xingxi. Reply with only: OK";

export const Xingxi = async ({ client, directory }) => {
  const sessions = new Map();
  const answers = new Map();

  const runHook = (event) =>
    new Promise((resolve) => {
      const child = execFile(HOOK[0], HOOK.slice(1), { timeout: HOOK_MS }, (_error, output) => resolve(output));
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify({ ...event, cwd: directory, is_scripted: process.argv[2] === "run" }));
    });

  // It never throws, since that would end the person's turn.
  const send = async (name, identity, fields) => {
    try {
      const output = JSON.parse((await runHook({ hook_event_name: name, ...identity, ...fields })) || "{}");
      const message = output.reason ?? output.systemMessage;
      if (message) client.tui.showToast({ body: { message, variant: "info", duration: NOTICE_MS } }).catch(() => {});
      return { context: output.hookSpecificOutput?.additionalContext, isHeld: output.decision === "block" };
    } catch {
      return {};
    }
  };

  const start = async (id) => {
    const parent = (await client.session.get({ path: { id } }).catch(() => ({}))).data?.parentID;
    const identity = parent ? { session_id: parent, agent_id: id } : { session_id: id };
    return { identity, brief: (await send(parent ? "SubagentStart" : "SessionStart", identity)).context };
  };

  const open = (id) => sessions.get(id) ?? sessions.set(id, start(id)).get(id);

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const brief = sessionID && (await open(sessionID)).brief;
      if (brief) output.system.push(brief);
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length) return;
      answers.delete(sessionID);
      const prompt = typed.map((part) => part.text).join("\n");
      const { context, isHeld } = await send("UserPromptSubmit", (await open(sessionID)).identity, { prompt });
      if (isHeld) typed.forEach((part) => (part.text = HELD));
      if (context) parts.push({ ...typed[0], id: `${parts.at(-1).id ?? typed[0].id}x`, text: context, synthetic: true });
    },
    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      const error = output.metadata?.exit ? output.output : "";
      if (!TOOLS.includes(tool) || (tool === "bash" && !error)) return;
      const fields = { tool_name: tool, tool_input: { filePath: args?.filePath }, error };
      const { context } = await send("PostToolUse", (await open(sessionID)).identity, fields);
      if (context) output.output += `\n\n${context}`;
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      answers.set(sessionID, text);
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (type === "session.compacted") {
        sessions.delete(id);
        answers.delete(id); // That was the summary.
      }
      if (type === "session.idle" && answers.has(id)) {
        const fields = { last_assistant_message: answers.get(id) };
        answers.delete(id);
        await send("Stop", (await open(id)).identity, fields);
      }
    },
  };
};
