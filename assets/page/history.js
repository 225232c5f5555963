// Each view and each dialog is a step that Back undoes. None is in the address: a search may be for a secret.

/** Notes something about the present step, for when Back or Forward comes to it. */
export const amendStep = (part) => history.replaceState({ ...history.state, ...part }, "");

export const addStep = (state) => history.pushState(state, "");

export function openDialog(dialog) {
  addStep({ ...history.state, isDialog: true });
  dialog.showModal();
}

for (const dialog of document.querySelectorAll("dialog")) {
  // Not a click: selecting text ends in one, on the dialog itself, if the pointer has left the text.
  dialog.addEventListener("pointerdown", ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener("close", () => history.state?.isDialog && !dialog.open && history.back());
  addEventListener("popstate", () => history.state?.isDialog || dialog.close());
}
