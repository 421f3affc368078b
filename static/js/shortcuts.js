// A key presses the control that names it in `data-key`.

export function isTyping(event) {
  const field = "textarea, select, input:not([type=checkbox], [type=radio])";
  return event.isComposing || event.keyCode === 229 || event.target.matches(field);
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
  if (event.defaultPrevented || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey || event.key.length !== 1) return;
  // A held key may move through a list, but must not decide item after item.
  if (event.repeat && !"jk".includes(event.key)) return;
  const scope = document.querySelector("dialog[open]") ?? document;
  const control = scope.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("textarea, [type=search]")) control.focus();
  else control.click();
});

document.addEventListener("keydown", (event) => {
  const form = event.target.form;
  if (form && event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) {
    form.querySelector("button.primary")?.click();
  }
});
