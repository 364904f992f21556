import type { ReactNode } from "react";
import { forThisKeyboard } from "../shortcuts.ts";

const TONES = {
  plain: "bg-fill text-muted",
  good: "bg-good/10 text-good",
  warn: "bg-warn/10 text-warn",
  bad: "bg-bad/10 text-bad",
};

export type Tone = keyof typeof TONES;

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className={`shrink-0 rounded-full px-2 py-0.5 font-medium font-sans text-xs ${TONES[tone]}`}>{children}</span>
  );
}

export function Key({ keys, className = "" }: { keys: string; className?: string }) {
  return (
    <kbd className={`whitespace-nowrap rounded border px-1.5 py-0.5 font-sans text-muted text-xs ${className}`}>
      {forThisKeyboard(keys)}
    </kbd>
  );
}
