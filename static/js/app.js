import "./chat-session.js";
import "./composer.js";
import "./conveniences.js";
import "./file-drop.js";
import "./focus.js";
import "./quoting.js";
import "./shortcuts.js";
import "./toasts.js";
