import { useEffect, useEffectEvent } from "react";

/** `Mod` is Ctrl or ⌘. Browsers keep Ctrl+N, T, W and Q for themselves. */
export const SHORTCUTS = {
  search: { keys: "Mod K", does: "Search the tasks" },
  newTask: { keys: "Mod Shift O", does: "Begin a task" },
  nextHarness: { keys: "Mod .", does: "Choose the next harness" },
  nextTab: { keys: "Alt PageDown", does: "Go to the next open task" },
  previousTab: { keys: "Alt PageUp", does: "Go to the previous open task" },
  help: { keys: "Mod /", does: "Show these keys" },
};

export function useShortcut(name: keyof typeof SHORTCUTS, action: () => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    // Some layouts need Shift to type a sign.
    const isShifted = event.shiftKey && /^[a-z]/i.test(event.key);
    const held = [(event.ctrlKey || event.metaKey) && "Mod", event.altKey && "Alt", isShifted && "Shift"];
    if ([...held, event.key].filter(Boolean).join(" ").toLowerCase() !== SHORTCUTS[name].keys.toLowerCase()) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

export function forThisKeyboard(keys: string): string {
  return keys.replace("Mod", /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl");
}
