/** A button that goes away when it is pressed would leave the keyboard nowhere. */
export function focusPrompt(): void {
  // On a touch screen, the focus would bring up the keyboard.
  if (!matchMedia("(pointer: coarse)").matches) document.getElementById("prompt")?.focus();
}
