// Sends dropped or chosen files, a few at a time, then opens the preview.
import { toast, toastOffline } from "./toasts.js";

const NO_BATCH = "00000000-0000-0000-0000-000000000000";
const FILES_PER_REQUEST = 50;
const MOST_BYTES = 500 * 1024 ** 2;
// At the top of a folder such as ~/.codex, these hold a tool's sign-in, which must not reach the server.
const TOOL_SETTINGS = /^\.[^/]*\/[^/]*\.(json|toml)$/;

// The chosen folder may be hidden itself, but what is hidden below it is not sent.
function isLeftOut(path) {
  return path.includes("/.") || TOOL_SETTINGS.test(path);
}

async function* filesUnder(entry) {
  if (isLeftOut(entry.fullPath.slice(1))) return;
  if (entry.isFile) {
    yield { path: entry.fullPath.slice(1), file: await new Promise((resolve, reject) => entry.file(resolve, reject)) };
    return;
  }
  const reader = entry.createReader();
  for (let children; (children = await new Promise((resolve) => reader.readEntries(resolve))).length; ) {
    for (const child of children) yield* filesUnder(child);
  }
}

class FileDrop extends HTMLElement {
  connectedCallback() {
    this.ondragover = (event) => {
      event.preventDefault();
      this.classList.add("over");
    };
    this.ondragleave = () => this.classList.remove("over");
    this.ondrop = async (event) => {
      event.preventDefault();
      this.classList.remove("over");
      const files = [];
      for (const entry of [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean)) {
        for await (const found of filesUnder(entry)) files.push(found);
      }
      this.send(files);
    };
    this.onchange = ({ target }) => {
      const files = [...target.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
      this.send(files.filter(({ path }) => !isLeftOut(path)));
      target.value = "";
    };
  }

  async send(files) {
    if (files.reduce((sum, { file }) => sum + file.size, 0) > MOST_BYTES) return toast(this.dataset.tooLarge, "error");
    const [form, progress, batch] = [this.querySelector("form"), this.querySelector("progress"), crypto.randomUUID()];
    Object.assign(progress, { hidden: false, max: files.length || 1 });
    try {
      for (let sent = 0; sent < files.length; sent += FILES_PER_REQUEST) {
        const body = new FormData(form);
        for (const { path, file } of files.slice(sent, sent + FILES_PER_REQUEST)) {
          body.append("path", path);
          body.append("modified", file.lastModified);
          body.append("file", file, "upload");
        }
        const request = { method: "POST", body, headers: { "HX-Request": "true" } };
        const response = await fetch(this.dataset.upload.replace(NO_BATCH, batch), request);
        if (!response.ok) return toast(await response.text(), "error");
        progress.value = sent + FILES_PER_REQUEST;
      }
      form.action = form.action.replace(NO_BATCH, batch);
      form.submit();
    } catch {
      toastOffline();
    } finally {
      progress.hidden = true;
    }
  }
}

customElements.define("file-drop", FileDrop);
